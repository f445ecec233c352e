#include "schedule/footprint.hpp"

#include <ranges>

#include "launch/spec.hpp"

namespace ossicle::graph {
namespace {

// A view is far if its source spans this many times the elements that it shows.
constexpr std::size_t far_ratio = 4;

std::size_t scaled(std::size_t place, std::size_t from, std::size_t to) {
  return static_cast<std::size_t>(static_cast<__uint128_t>(place) * to / from);
}

}  // namespace

Footprint::Footprint(const Call& call, const Splitting& how, const Group* group)
    : call_(call), group_(group), scratch_bytes_(how.scratch_bytes) {
  if (group == nullptr) {
    add(call, nullptr, how.first_whole_input, false);
    return;
  }
  for (Node* node : std::views::reverse(group->members)) {
    if (std::ranges::count(visited_, node) == 0)
      add(node->call, node, node->splitting().first_whole_input, false);
  }
  add_results(*group);
}

void Footprint::add(const Call& call, Node* node, std::size_t first_whole_input, bool is_whole) {
  visited_.push_back(node);
  for (std::size_t k = 0; k < call.inputs.size(); ++k) {
    const Operand& input = call.inputs[k];
    const bool is_table = is_whole || k >= first_whole_input;
    if (!input.value || add_producer(*input.value, is_table)) continue;
    if (is_table) {
      tables_.push_back(
          {&call, input.value.get(), nullptr, k, input.shape.size() * input.type->size});
    } else {
      add({input.value.get(), input.type->size, input.shape.size(), true});
    }
  }
  for (const Extra& extra : call.extras) {
    if (!extra.value || add_producer(*extra.value, is_whole)) continue;
    if (node != nullptr && node->index_map() != nullptr && !is_whole) {
      add({extra.value.get(), extra.type->size, call.shape.size(), true, node});
    } else {
      tables_.push_back({&call, extra.value.get(), &extra, 0, 0});
    }
  }
}

bool Footprint::add_producer(const Value& value, bool is_whole) {
  Node* producer = value.producer.get();
  if (group_ == nullptr || std::ranges::count(group_->members, producer) == 0) return false;
  if (std::ranges::count(visited_, producer) == 0) {
    add(producer->call, producer, producer->splitting().first_whole_input, is_whole);
  }
  return true;
}

void Footprint::add(const Stream& stream) {
  const auto is_it = [&](const Stream& known) {
    return known.value == stream.value && known.view == stream.view;
  };
  if (std::ranges::none_of(streams_, is_it)) streams_.push_back(stream);
}

void Footprint::add_results(const Group& group) {
  const bool are_whole = group.lead->splitting().has_whole_results;
  for (const Group::Output& output : group.outputs) {
    Value& value = *output.written();
    const std::size_t size = value.storage.element_size(), count = value.storage.capacity();
    if (value.is_unsized) {
      add({&value, size, call_.shape.size()});
    } else if (count == 1 || (are_whole && std::ranges::count(group.results, &value) > 0)) {
      whole_result_bytes_ += count * size;
    } else {
      // A container may have room for more elements than it has.
      const auto made = std::ranges::find_if(group.members, [&](const Node* node) {
        return std::ranges::count(node->outputs, output.value.get()) > 0;
      });
      add({&value, size, made != group.members.end() ? (*made)->call.result_shape.size() : count});
    }
  }
}

Range Footprint::range_of(const Stream& stream, Range part) const {
  const std::size_t size = call_.shape.size();
  const Range own{scaled(part.begin, size, stream.count), scaled(part.end, size, stream.count)};
  return stream.view != nullptr ? reach_of(*stream.view->index_map(), own) : own;
}

Footprint::Bytes Footprint::of(Range part) const {
  const Role role = group_ != nullptr ? group_->lead->pattern.role : Role::other;
  Bytes bytes{scaled(part.size(), call_.shape.size(), scratch_bytes_)};
  for (const Stream& stream : streams_) {
    const Range range = range_of(stream, part);
    const bool is_argument =
        (role == Role::each || role == Role::fold) && stream.is_read &&
        stream.element_size <= largest_filling && stream.value->storage.filling(range) != nullptr &&
        std::ranges::count(group_->outputs, stream.value, &Group::Output::written) == 0;
    if (is_argument) continue;
    bytes.all += range.size() * stream.element_size;
    bytes.largest = std::max(bytes.largest, range.size() * stream.element_size);
  }
  return bytes;
}

Needs Footprint::reads_of(const storage::Part& part) const {
  Needs needs;
  for (const Stream& stream : streams_) {
    const Range range = range_of(stream, part.range);
    if (stream.is_read && stream.count % call_.shape.slabs() == 0 &&
        stream.value->storage.filling(range) == nullptr) {
      needs.push_back({stream.value, part.device, range});
    }
  }
  return needs;
}

SmallVector<Footprint::Table> Footprint::tables_on(const runtime::Device& device) const {
  SmallVector<Table> tables;
  for (Table table : tables_) {
    if (table.extra != nullptr)
      table.bytes = table.extra->seen_by(device).size() * table.extra->type->size;
    if (std::ranges::count(tables, table.value, &Table::value) == 0) tables.push_back(table);
  }
  return tables;
}

void Footprint::reserve_on_host(std::size_t bytes) const {
  for (const Stream& stream : streams_) {
    storage::Storage& storage = stream.value->storage;
    if (stream.is_read || stream.value->is_unsized || storage.bytes() <= bytes) continue;
    storage.prepare(nullptr, stream.value->held(storage.capacity()), Access::overwrite);
  }
}

Node* Footprint::far_view(Range part, std::size_t chunk_bytes) const {
  for (const Stream& stream : streams_) {
    if (stream.view == nullptr ||
        range_of(stream, part).size() * stream.element_size <= chunk_bytes / far_ratio)
      continue;
    const std::size_t first = scaled(part.begin, call_.shape.size(), stream.count);
    const std::size_t count = divide_up(chunk_bytes, far_ratio * stream.element_size);
    const Range shown = intersection({first, first + count}, {0, stream.count});
    if (reach_of(*stream.view->index_map(), shown).size() > far_ratio * shown.size())
      return stream.view;
  }
  return nullptr;
}

}  // namespace ossicle::graph
