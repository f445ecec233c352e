#include "value/value.hpp"

#include <cstring>

#include <ossicle/error.hpp>

#include "runtime/process.hpp"
#include "runtime/ranks.hpp"
#include "support/log.hpp"

namespace ossicle::graph {
namespace {

// Up to this size, waiting for a device and downloading take one trip.
constexpr std::size_t most_peeked_bytes = 1024;

struct Loss {
  const Value* value;
  const runtime::DeviceSet* devices;
};

std::vector<Loss>& unreported() {
  static auto* const losses = new std::vector<Loss>;
  return *losses;
}

Range borrowed_addresses(const Value& value) {
  if (!value.loan) return {};
  const Loan& loan = *value.loan;
  if (loan.shared) {
    const std::size_t size = value.storage.element_size();
    const Range place = intersection(value.storage.place(), loan.shared->elements);
    return {loan.shared->first_byte + place.begin * size,
            loan.shared->first_byte + place.end * size};
  }
  const auto begin = reinterpret_cast<std::uintptr_t>(loan.data);
  return {begin,
          begin + (loan.rows - 1) * std::max(loan.pitch_bytes, loan.row_bytes) + loan.row_bytes};
}

/// Makes shared memory the only current copy, unless nobody may write it.
runtime::Region claim(Value& whole, Access access) {
  const SharedMemory& shared = *whole.loan->shared;
  const runtime::Region region =
      whole.storage.prepare(shared.device.get(), shared.elements, access);
  if (!shared.frozen) {
    whole.storage.wrote(region, shared.elements);
    whole.storage.tidy();
    whole.close_host_access();
  }
  return region;
}

/// Freeing the caller's memory waits for the commands that use it.
void free_without_lock(std::shared_ptr<runtime::Memory> memory) {
  runtime::Fences fences = memory->conflicts({0, memory->size()}, runtime::Use::write);
  if (fences.empty()) return;
  runtime::Lock::afterwards([fences, held = std::make_shared<decltype(memory)>(std::move(memory))] {
    try {
      runtime::wait_for(fences);
    } catch (const Error& error) {
      log("while freeing memory: ", error.what());
    }
    const runtime::Lock lock;
    held->reset();
  });
}

/// Downloads a few elements that one device has, and returns whether it could.
bool peek(Value& value, Range range, void* to) {
  if (value.is_shared() || range.size() * value.storage.element_size() > most_peeked_bytes) {
    return false;
  }
  const std::unique_ptr<runtime::Peek> download = value.storage.peek(range);
  if (!download) return false;
  if (const Bundle bundle = std::exchange(value.bundle, {});
      bundle.totals && bundle.writes == value.storage.writes()) {
    const std::byte* all =
        bundle.totals->on_host({0, bundle.totals->storage.capacity()}, Access::read);
    std::memcpy(to, all + bundle.place * Bundle::stride, value.storage.element_size());
    return true;
  }
  const runtime::Unlocked unlocked;
  download->read(to);
  return true;
}

const void* object_of(const Value& value) {
  return value.is_shared() ? value.loan->shared->object : nullptr;
}

}  // namespace

const char* Loan::why_read_only() const {
  return !shared          ? "borrows const memory and cannot be written"
         : shared->frozen ? "is exported for reading and cannot be written"
                          : "is CL_MEM_READ_ONLY and cannot be written";
}

Share Share::of(const runtime::Ranks& ranks, const Shape& shape, bool first_only) {
  const std::size_t slabs = first_only ? 1 : shape.slabs();
  const std::size_t slab_size = first_only ? shape.size() : shape.slab_size();
  const Range block = ranks.block(slabs);
  return {ranks.id(), slabs, slab_size, {block.begin * slab_size, block.end * slab_size}};
}

List<Ledger>& Ledger::in_excess() {
  static auto* const ledgers = new List<Ledger>;
  return *ledgers;
}

void Ledger::add(std::ptrdiff_t bytes) {
  excess_ += bytes;
  if (excess_ <= 0) unlink();
  if (excess_ > 0 && !is_linked()) in_excess().push_back(*this);
}

Value::Value(storage::Storage elements) : storage(std::move(elements)) { all().push_back(*this); }

Value::Value(std::size_t element_size, std::size_t capacity, Range home,
             const runtime::Layout& image)
    : storage(element_size, capacity, home, image) {
  all().push_back(*this);
}

Value::~Value() {
  enter_in(nullptr);
  drop_producer();
  if (base) base->views.erase({storage.place().begin, storage.place().end});
  if (auto memory = storage.foreign_memory()) free_without_lock(std::move(memory));
  if (failure) std::erase_if(unreported(), [this](const Loss& loss) { return loss.value == this; });
}

bool Value::overlaps(const Value& other) const {
  if (&whole() == &other.whole()) return storage.place().overlaps(other.storage.place());
  return object_of(*this) == object_of(other) &&
         borrowed_addresses(*this).overlaps(borrowed_addresses(other));
}

Range Value::held(std::size_t size) const {
  if (!is_spread()) return {0, size};
  const std::size_t first = storage.place().begin;
  const Range own = intersection(whole().share->own, {first, first + size});
  return own.empty() ? Range() : own.moved(first, 0);
}

void Value::set_producer(std::shared_ptr<Node> node, Value*& seat) {
  drop_producer();
  producer = std::move(node);
  seat_ = &seat;
  seat = this;
  bundle = {};
  close_host_access();
}

void Value::drop_producer() {
  if (!producer) return;
  *seat_ = nullptr;
  is_computed = false;
  producer.reset();
  update_ledger();
}

void Value::set_owned(bool owned) {
  is_owned_ = owned;
  update_ledger();
}

void Value::enter_in(std::shared_ptr<Ledger> ledger) {
  if (ledger_ && ledger != ledger_) {
    ledger_->add(-std::exchange(entered_, 0));
    orphan_.unlink();
  }
  ledger_ = std::move(ledger);
  update_ledger();
}

void Value::update_ledger() {
  if (!ledger_) return;
  const bool is_orphan = !producer && !is_owned_ && !readers.empty();
  const bool is_spared = producer && is_owned_;
  const auto bytes = static_cast<std::ptrdiff_t>(
      is_orphan || is_spared ? held(storage.capacity()).size() * storage.element_size() : 0);
  const std::ptrdiff_t before = std::exchange(entered_, is_orphan ? bytes : -bytes);
  ledger_->add(entered_ - before);
  orphan_.value = this;
  if (!is_orphan) orphan_.unlink();
  if (is_orphan && !orphan_.is_linked()) ledger_->orphans.push_back(orphan_);
}

void Value::lose(const runtime::DeviceSet& devices) {
  failure = std::current_exception();
  unreported().push_back({this, &devices});
  close_host_access();
  drop_producer();
}

std::exception_ptr Value::take_unreported(const runtime::DeviceSet* devices) {
  std::exception_ptr first;
  std::erase_if(unreported(), [&](const Loss& loss) {
    if (devices != nullptr && loss.devices != devices) return false;
    if (!first && loss.value->is_owned()) first = loss.value->failure;
    return true;
  });
  return first;
}

std::shared_ptr<Value> Value::make(const Type& type, std::size_t capacity) {
  return make(type, capacity, Range{0, capacity});
}

std::shared_ptr<Value> Value::make(const Type& type, std::size_t capacity, Range home) {
  if (capacity == 0) return nullptr;
  return make_recycled<Value>(type.size, capacity, home);
}

std::shared_ptr<Value> Value::make(const Type& type, std::size_t capacity,
                                   const std::optional<Share>& share,
                                   const runtime::Layout& image) {
  if (capacity == 0) return nullptr;
  auto value =
      make_recycled<Value>(type.size, capacity, share ? share->own : Range{0, capacity}, image);
  value->share = share;
  return value;
}

std::shared_ptr<Value> Value::unsized(const Type& type) {
  std::shared_ptr<Value> value = make(type, 1);
  value->is_unsized = true;
  return value;
}

void Value::make_room(std::size_t capacity, Range home) {
  storage = capacity > 0 ? storage::Storage(storage.element_size(), capacity, home)
                         : storage::Storage(storage.element_size(), 1);
}

void Value::receive(const std::shared_ptr<Value>& made, std::size_t count) {
  size = count;
  if (!made) return make_room(0, {});
  std::swap(storage, made->storage);
  share = made->share;
}

List<Value>& Value::all() {
  static auto* const values = new List<Value>;
  return *values;
}

std::byte* Value::on_host(Range range, Access access) {
  if (range.empty()) return nullptr;
  std::byte few[most_peeked_bytes];
  if (access != Access::overwrite && peek(*this, range, few)) storage.accept(range, few);
  runtime::wait_unlocked(storage.waits_for(nullptr, range, access));
  const runtime::Region region = storage.prepare(nullptr, range, access);
  runtime::wait_for(region.memory->conflicts(region.bytes, storage::use_for(access)));
  if (access != Access::read) {
    storage.wrote(region, range);
    storage.trust(range);
    storage.tidy();
  }
  return region.memory->host() + region.bytes.begin;
}

void Value::get(std::size_t index, void* element) {
  const Range one{index, index + 1};
  if (peek(*this, one, element)) return storage.verify(one);
  runtime::wait_unlocked(storage.waits_for(nullptr, one, Access::read));
  storage.get(index, element);
}

void Value::take_loan() {
  if (const std::optional<SharedMemory>& shared = loan->shared) {
    const Access access = shared->frozen ? Access::read : Access::overwrite;
    const runtime::Region region = claim(whole(), access);
    return runtime::take_back(*shared->device, region, storage::use_for(access));
  }
  std::byte* own = on_host({0, storage.capacity()}, Access::overwrite);
  for (std::size_t row = 0; loan->pitch_bytes != 0 && row < loan->rows; ++row) {
    std::byte* to = own + row * loan->row_bytes;
    const std::byte* from = loan->data + row * loan->pitch_bytes;
    // Another thread may be reading the copy, so unchanged rows are left alone.
    if (std::memcmp(to, from, loan->row_bytes) != 0) std::memcpy(to, from, loan->row_bytes);
  }
}

void Value::return_loan(bool written) {
  if (const std::optional<SharedMemory>& shared = loan->shared) {
    return runtime::hand_over(*shared->device, claim(whole(), Access::read));
  }
  const std::byte* own = on_host({0, storage.capacity()}, Access::update);
  for (std::size_t row = 0; written && loan->pitch_bytes != 0 && row < loan->rows; ++row) {
    std::memcpy(loan->data + row * loan->pitch_bytes, own + row * loan->row_bytes, loan->row_bytes);
  }
}

}  // namespace ossicle::graph
