#include "launch/launch.hpp"

#include <stdexcept>

#include "launch/limits.hpp"
#include "runtime/trace.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

std::size_t count_names(std::span<const char* const> names) {
  return std::ranges::find(names, nullptr) - names.begin();
}

/// Whether `range` is a Stencil's input, of which the device lacks only what lies beyond its part.
bool lacks_halo(const Call& call, const runtime::Device& device, const Value& value, Range range) {
  const auto is_value = [&](const Extra& extra) { return extra.value.get() == &value; };
  const Range own = intersection(range, range_of(call.partition, device));
  return call.function->signature().reads == detail::Signature::Reads::windows &&
         std::ranges::none_of(call.extras, is_value) && value.storage.is_current(device, own);
}

}  // namespace

Launch::Launch(const storage::Part& part, const KernelSpec& spec)
    : device_(part.device), call_(spec.call), file_(spec.file), folding_(spec.folding()) {
  kernel_ = LazyKernel(describe(part, spec, arguments_), *call_, *device_);
  named_bindings_ = arguments_.bindings.size();
  named_numbers_ = arguments_.numbers.size();
  const std::size_t buffers = count_names(file_->buffers);
  const std::size_t names = buffers + count_names(file_->numbers);
  for (std::size_t k = 0; k < buffers; ++k) {
    arguments_.bindings.push_back(
        {.kind = Binding::Kind::buffer,
         .offset = narrow(named_numbers_ + k),
         .depends_on = arguments_.own_sources.empty() ? ~Steps{0} : arguments_.own_sources[0]});
  }
  arguments_.numbers.resize(named_numbers_ + names);
  missing_ = (std::uint32_t{1} << names) - 1;
}

std::size_t Launch::give(std::span<const char* const> names, std::string_view name,
                         std::size_t first_bit) {
  for (std::size_t k = 0; k < names.size() && names[k] != nullptr; ++k) {
    if (names[k] != name.data() && (*names[k] != name[0] || names[k] != name)) continue;
    missing_ &= ~(std::uint32_t{1} << (first_bit + k));
    return first_bit + k;
  }
  throw std::logic_error(text(file_->name, " has no such parameter as ", name));
}

Launch& Launch::number(std::string_view name, std::uint64_t value) {
  const std::size_t buffers = arguments_.bindings.size() - named_bindings_;
  arguments_.numbers[named_numbers_ + give(file_->numbers, name, buffers)] = value;
  return *this;
}

Launch& Launch::buffer(std::string_view name, Value* value, Range range, Access access,
                       Range extent) {
  Binding& binding = arguments_.bindings[named_bindings_ + give(file_->buffers, name, 0)];
  binding.value = value;
  binding.range = range;
  binding.access = access;
  binding.extent = extent;
  return *this;
}

Launch& Launch::table(std::string_view name, Value* value, Range range) {
  arguments_.bindings[named_bindings_ + give(file_->buffers, name, 0)].is_absolute =
      value != nullptr && !range.empty();
  return buffer(name, value, range, Access::read);
}

Launch& Launch::of_twin(std::string_view name, std::size_t twin) {
  arguments_.bindings[named_bindings_ + give(file_->buffers, name, 0)].depends_on =
      arguments_.own_sources[twin];
  return *this;
}

Launch& Launch::folds(const FoldPlaces& places) {
  Binding* next = &arguments_.bindings[arguments_.fold_bindings];
  const auto give_next = [&](Value* value, Range range, Range extent = {}) {
    next->value = value;
    next->extent = extent;
    next++->range = range;
  };
  Value* found = nullptr;
  for (std::size_t k = 0; const Pipeline::Fold& fold : folding_->folds) {
    give_next(places.partials.empty() ? nullptr : places.partials[k++].get(), places.range,
              places.extent);
    give_next(places.finishes ? fold.total : nullptr, {0, 1});
    if (places.finishes && fold.how.found != nullptr) found = fold.how.found;
  }
  give_next(places.flags, places.range, places.extent);
  give_next(found, {0, 1});
  if (places.finishes && !places.partials.empty()) next->kind = Binding::Kind::counter;
  ++next;
  if (places.bundle != nullptr) give_next(places.bundle, {0, places.bundle->storage.capacity()});
  arguments_.numbers[arguments_.fold_number] = places.finishes ? 1 : 0;
  return *this;
}

Launch& Launch::grid(std::size_t groups, std::size_t group_size) {
  grid_.groups[0] = groups;
  grid_.group_size[0] = group_size;
  return *this;
}

Launch& Launch::grid(const runtime::Grid& grid) {
  grid_ = grid;
  return *this;
}

void Launch::await_turn() const {
  if (missing_ != 0) throw std::logic_error(text(file_->name, " lacks an argument"));
  for (const Binding& binding : arguments_.bindings) {
    if (binding.value == nullptr) continue;
    binding.value->check();
    if (!binding.value->storage.is_on_other_hardware(*device_)) continue;
    runtime::wait_unlocked(
        binding.value->storage.waits_for(device_, binding.range, binding.access));
  }
  device_->await_turn();
}

void Launch::prepare() {
  for (Binding& binding : arguments_.bindings) {
    if (binding.kind == Binding::Kind::counter) binding.region = device_->counter();
    if (binding.value == nullptr) continue;
    std::optional<runtime::trace::Cause> cause;
    if (runtime::trace::on()) {
      const bool is_halo = lacks_halo(*call_, *device_, *binding.value, binding.range);
      cause.emplace(is_halo ? "halo" : nullptr, &runtime::trace::subject_of(kernel_.built()));
    }
    binding.region =
        binding.value->storage.prepare(device_, binding.range, binding.access, binding.extent);
  }
}

// The generated numbers travel as one argument, and the file's as another.
void Launch::enqueue() {
  runtime::Kernel& kernel = kernel_.built();
  auto& numbers = arguments_.numbers;
  const auto add = [&](const Binding& binding) {
    const runtime::Use use = storage::use_for(binding.access);
    if (binding.kind == Binding::Kind::bytes) return kernel.add_value(binding.bytes, binding.size);
    if (binding.kind == Binding::Kind::local) return kernel.add_local(binding.size);
    if (binding.kind == Binding::Kind::log) {
      const auto place = runtime::FaultLog::of(*device_).reserve(
          *device_, arguments_.checked.back().record + 1, binding.size);
      kernel.add_region(*device_, place.buffer, use);
      numbers[binding.offset] = place.first_record;
      numbers[binding.offset + 1] = place.sink;
      return;
    }
    const std::uint64_t offset = kernel.add_region(*device_, binding.region, use);
    if (binding.kind != Binding::Kind::image) numbers[binding.offset] = offset;
    if (binding.is_absolute)
      numbers[binding.offset] -= binding.range.begin * binding.value->storage.element_size();
  };
  const auto add_all = [&](Range bindings, Range words) {
    for (std::size_t k = bindings.begin; k < bindings.end; ++k) add(arguments_.bindings[k]);
    if (!words.empty()) kernel.add_value(&numbers[words.begin], words.size() * sizeof numbers[0]);
  };
  kernel.restart();
  add_all({0, named_bindings_}, {0, named_numbers_});
  add_all({named_bindings_, arguments_.bindings.size()}, {named_numbers_, numbers.size()});
  try {
    kernel.launch(*device_, grid_);
  } catch (const DeviceError& error) {
    blame_arguments(*call_, *device_, error);
    throw;
  }
  weigh_doubts();
  for (const Binding& binding : arguments_.bindings) {
    if (binding.value == nullptr || binding.access == Access::read) continue;
    binding.value->storage.wrote(binding.region, binding.range);
    binding.value->storage.trust(binding.range);
    binding.value->close_host_access();
  }
  for (const auto& [k, doubts] : doubts_) {
    arguments_.bindings[k].value->storage.doubt(arguments_.bindings[k].range, doubts);
  }
}

/// Finds for each buffer that is written the doubts of all that it depends on.
void Launch::weigh_doubts() {
  SmallVector<std::pair<Steps, runtime::Doubts>, 2> sources;
  for (const auto& [record, explainer] : arguments_.checked) {
    sources.emplace_back(Steps{1} << record,
                         runtime::FaultLog::of(*device_).watch(*device_, record, *explainer));
  }
  for (const Binding& binding : arguments_.bindings) {
    if (binding.value == nullptr || binding.access == Access::overwrite) continue;
    runtime::Doubts doubts = binding.value->storage.doubts(binding.range);
    if (!doubts.empty()) sources.emplace_back(binding.read_by, std::move(doubts));
  }
  for (std::size_t k = 0; !sources.empty() && k < arguments_.bindings.size(); ++k) {
    const Binding& binding = arguments_.bindings[k];
    if (binding.value == nullptr || binding.access == Access::read) continue;
    runtime::Doubts all;
    for (const auto& [steps, doubts] : sources) {
      if ((steps & binding.depends_on) != 0) all.add(doubts);
    }
    all.bundle_if_many();
    if (!all.empty()) doubts_.emplace_back(k, std::move(all));
  }
}

}  // namespace ossicle::graph
