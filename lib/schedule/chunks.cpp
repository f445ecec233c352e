#include "schedule/chunks.hpp"

#include <bit>

#include "support/log.hpp"

namespace ossicle::graph {
namespace {

// A call whose containers take less than this share of a buffer fits, whatever its scratch.
constexpr double small_share = 0.25;
// Whole results are gathered in a few copies, and whole inputs may be packed into another.
constexpr std::size_t copies_of_results = 4;
constexpr std::size_t copies_of_inputs = 2;
// A chunk takes at least this share of what the tables leave free.
constexpr std::size_t least_share = 64;
constexpr std::size_t most_chunks = std::size_t{1} << 18;

/// The rest is for small scratch, and for what the driver needs itself.
std::size_t room_on(const runtime::Device& device) { return device.info().memory / 8 * 7; }

double bytes_of(const Value& value) {
  return static_cast<double>(value.storage.capacity()) *
         static_cast<double>(value.storage.element_size());
}

double bytes_of(const Call& call) {
  double bytes = 0;
  for_each_value(call, [&](const Value& value) { bytes += bytes_of(value); });
  return bytes;
}

double bytes_of(const Group& group) {
  const auto most = static_cast<double>(group.lead->call.shape.size());
  double bytes = 0;
  for (const Node* node : group.members) bytes += bytes_of(node->call);
  for (const Group::Output& output : group.outputs) {
    bytes += bytes_of(*output.value) * (output.value->is_unsized ? most : 1);
  }
  return bytes;
}

bool is_small(double bytes, const Call& call) {
  return std::ranges::all_of(call.partition, [&](const storage::Part& part) {
    return bytes < small_share * static_cast<double>(part.device->info().max_allocation);
  });
}

/// Gives a call another partition while it lives.
class Recut {
 public:
  Recut(Call& call, storage::Partition parts)
      : call_(call), own_(std::exchange(call.partition, std::move(parts))) {}
  Recut(const Recut&) = delete;
  Recut& operator=(const Recut&) = delete;
  ~Recut() { call_.partition = std::move(own_); }

 private:
  Call& call_;
  storage::Partition own_;
};

}  // namespace

Chunks::Chunks(const Group& group, bool must_stream)
    : group_(&group), call_((group.source != nullptr ? group.source : group.lead)->call) {
  if (is_small(bytes_of(group), call_)) return;
  how_ = (group.source != nullptr ? group.source : group.lead)->splitting();
  how_.in_blocks &= group.source == nullptr;
  survey();
  if (must_stream && could_stream()) chunking_ = Chunking::streamed;
}

Chunks::Chunks(Call& call, const Splitting& how) : call_(call), how_(how) {
  if (!is_small(bytes_of(call), call)) survey();
}

void Chunks::survey() {
  if (call_.function->common().effects.work_items) how_.unit = Unit::none;
  const Footprint& footprint = footprint_.emplace(call_, how_, group_);
  for (const auto& [device, range] : call_.partition) {
    Footprint::Bytes bytes = footprint.of(range);
    bytes.all += footprint.whole_result_bytes();
    for (const Footprint::Table& table : footprint.tables_on(*device)) {
      bytes = {bytes.all + table.bytes, std::max(bytes.largest, table.bytes)};
    }
    if (bytes.largest > device->info().max_allocation)
      chunking_ = std::max(chunking_, Chunking::pieces);
    if (bytes.all > room_on(*device)) chunking_ = Chunking::streamed;
    is_near_ |=
        bytes.all > room_on(*device) / 4 || bytes.largest > device->info().max_allocation / 2;
  }
}

bool Chunks::could_stream() const {
  return is_near_ && chunking_ != Chunking::streamed && call_.ranks == nullptr &&
         (how_.unit == Unit::element || how_.unit == Unit::slab);
}

std::size_t Chunks::budget(const runtime::Device& device) const {
  const DeviceInfo& info = device.info();
  if (chunking_ == Chunking::pieces) return info.memory;
  std::size_t tables = 0, reserved = copies_of_results * footprint_->whole_result_bytes();
  for (const Footprint::Table& table : footprint_->tables_on(device)) {
    const std::size_t bytes =
        table.extra == nullptr && how_.in_blocks ? info.memory / 4 : table.bytes;
    tables += bytes;
    reserved += table.extra != nullptr ? bytes : copies_of_inputs * bytes;
  }
  return std::max(left_of(room_on(device), reserved) / how_.share,
                  left_of(info.memory, tables) / least_share + 1);
}

Node* Chunks::far_view() const {
  for (const auto& [device, range] : call_.partition) {
    const std::size_t bytes = std::min(budget(*device), device->info().max_allocation / 2);
    if (Node* view = footprint_->far_view(range, bytes)) return view;
  }
  return nullptr;
}

Node* Chunks::obstacle() const {
  if (chunking_ == Chunking::none || how_.unit == Unit::none) return nullptr;
  if (Node* view = far_view(); view != nullptr && group_->members.size() > 1) return view;
  for (Node* node : group_->members) {
    if (!node->splitting().needs_stored_inputs) continue;
    for (const Operand& input : node->call.inputs) {
      if (input.value && input.value->producer) return input.value->producer.get();
    }
    if (group_->is_chain) return node;
  }
  return nullptr;
}

// Powers of two make the pieces of one call contain those of the next.
void Chunks::cut(const storage::Part& part, std::size_t budget, storage::Partition& chunks) const {
  const auto& [device, range] = part;
  const DeviceInfo& info = device->info();
  const Footprint::Bytes bytes = footprint_->of(range);
  const std::size_t slab = call_.shape.slab_size();
  const std::size_t unit = how_.unit == Unit::slab || range.size() > slab ? slab : 1;
  // The other half of a buffer is for halos.
  if ((bytes.all > budget || bytes.largest > info.max_allocation / 2) && range.size() > unit) {
    const std::size_t middle =
        range.begin + std::bit_floor(divide_up(range.size(), unit) - 1) * unit;
    cut({device, {range.begin, middle}}, budget, chunks);
    return cut({device, {middle, range.end}}, budget, chunks);
  }
  if (bytes.all > info.memory || bytes.largest > info.max_allocation) {
    refuse(text("one ",
                unit == 1               ? "element"
                : call_.shape.rank == 3 ? "plane"
                                        : "row",
                " of its arguments cannot be split, and"),
           bytes.all, *device,
           unit == 1 ? "Use" : "Give the container more and shorter ones, or use");
  }
  if (chunks.size() == most_chunks) {
    refuse(text("it would need more than ", most_chunks, " chunks, of which one"), bytes.all,
           *device, "Pass slices, or use");
  }
  chunks.push_back(part);
}

void Chunks::refuse(const std::string& what, std::size_t bytes, const runtime::Device& device,
                    const char* advice) const {
  const DeviceInfo& info = device.info();
  throw OutOfMemory(
      text(call_.function->description(), ": ", what, " takes ", bytes, " bytes, but ", info.name,
           " has ", info.memory,
           info.max_allocation < info.memory ? text(", and ", info.max_allocation, " in one buffer")
                                             : "",
           ". ", advice, " a device with more memory"),
      bytes, info.max_allocation);
}

void Chunks::refuse(const Footprint::Table& table, const runtime::Device& device) const {
  const std::string owner =
      table.call != &call_ ? " of " + table.call->function->description() : "";
  if (table.extra == nullptr) {
    refuse(text("every chunk needs all of input ", table.input + 1, owner, ", which"), table.bytes,
           device, "Make that the smaller input, pass it in slices, or use");
  }
  const std::string& name = table.extra->parameter->name;
  refuse(
      text("any element of ", name.empty() ? "a view's container" : "the argument `" + name + '`',
           owner, " may be needed, so it cannot be split. It"),
      table.bytes, device, "Pass it as an input or in slices, or use");
}

void Chunks::require_room_for_tables() const {
  for (const storage::Part& part : call_.partition) {
    SmallVector<Footprint::Table> tables = footprint_->tables_on(*part.device);
    std::ranges::sort(tables, {}, &Footprint::Table::bytes);
    std::size_t sum = 0;
    for (const Footprint::Table& table : tables) {
      if (table.extra == nullptr && how_.in_blocks) continue;
      sum += table.bytes;
      const DeviceInfo& info = part.device->info();
      if (table.bytes > info.max_allocation || sum > info.memory) refuse(table, *part.device);
    }
  }
}

void Chunks::explain(const OutOfMemory& error) const {
  const char* cause = call_.function->common().effects.work_items
                          ? "it uses work-item functions, so it cannot run in chunks. Pass slices"
                      : how_.unit == Unit::none ? "it cannot run in chunks. Pass slices"
                                                : "what its chunks share is too large. Pass slices";
  throw OutOfMemory(text(error.what(), ". ", call_.function->description(), " does not fit; ",
                         cause, ", or use a device with more memory"),
                    error.requested(), error.available());
}

void Chunks::run(const std::function<void()>& work) {
  if (chunking_ == Chunking::none) {
    Conveyor none(Chunking::none, call_);
    return work();
  }
  if (how_.unit == Unit::host || (how_.unit != Unit::none && far_view() != nullptr)) {
    log(call_.function->description(), " does not fit, and rearranges its elements on the host");
    Conveyor on_host(Chunking::on_host, call_);
    return work();
  }
  require_room_for_tables();
  // A host that has no room either must say so before anything is written.
  footprint_->reserve_on_host(room_on(call_.first_device()));
  storage::Partition chunks;
  for (const storage::Part& part : call_.partition) {
    how_.unit == Unit::none ? chunks.push_back(part) : cut(part, budget(*part.device), chunks);
  }
  if (how_.unit != Unit::none) {
    log(call_.function->description(),
        chunking_ == Chunking::pieces ? " runs on " : " is streamed in ",
        count_of(chunks.size(), chunking_ == Chunking::pieces ? "piece" : "chunk"), " of ",
        count_of(chunks[0].range.size(), "element"));
  }
  const Recut recut(call_, std::move(chunks));
  Conveyor conveyor(how_.unit == Unit::none ? Chunking::none : chunking_, call_,
                    std::bind_front(&Footprint::reads_of, &*footprint_));
  try {
    work();
  } catch (const runtime::HostIsFull&) {
    throw;
  } catch (const OutOfMemory& error) {
    explain(error);
  }
}

bool is_too_large_for_table(const Call& call, std::size_t bytes) {
  return std::ranges::any_of(call.partition, [&](const storage::Part& part) {
    const DeviceInfo& info = part.device->info();
    return bytes > std::min(info.memory / 2, info.max_allocation);
  });
}

}  // namespace ossicle::graph
