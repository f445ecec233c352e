#include "graph/launch.hpp"

#include <cstring>
#include <set>
#include <unordered_map>

#include <ossicle/error.hpp>

#include "graph/generate.hpp"
#include "graph/limits.hpp"
#include "graph/premises.hpp"
#include "runtime/image.hpp"
#include "runtime/trace.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

// An output that is larger than this has left the caches before it is read again.
constexpr std::size_t bytes_worth_streaming = std::size_t{16} << 20;
constexpr std::size_t most_loose_doubts = 8;

/// A few words that differ whenever two kernels' texts would, so a warm call generates no text.
class Key {
 public:
  Key(const KernelSpec& spec, const runtime::Device& device) : device_(device) {
    const runtime::Traits& traits = device.traits();
    add(&device.hardware(), device.wants_gpu_shapes(), traits.inline_ptx, traits.doubles, spec.file,
        spec.pack);
    for (const Define& define : spec.defines) add(define.name, define.value);

    add(spec.glue, spec.pipeline != nullptr);
    if (spec.pipeline != nullptr) add_pipeline(*spec.pipeline);
    if (spec.is_consumer()) add_consumer(spec);
    if (!has_premises_) return;
    for (const std::uint8_t groups : premises_held(spec, device)) add(groups);
  }

  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(std::uint64_t)};
  }

 private:
  static std::uint64_t word(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
  }
  static std::uint64_t word(std::uint64_t number) { return number; }

  template <class... Parts>
  void add(Parts... parts) {
    (words_.push_back(word(parts)), ...);
  }

  void add_port(const Pipeline::Port& port) {
    add(std::uint64_t{port.index} << 32 | port.output << 1 | (port.is_stage ? 1 : 0));
  }

  void add_pipeline(const Pipeline& pipeline) {
    add(pipeline.leaves().size(), pipeline.stages().size(), pipeline.sinks().size(),
        pipeline.results().size());
    for (const Pipeline::Leaf& leaf : pipeline.leaves()) {
      add(leaf.value == nullptr ? pipeline.shape().rank : 0, is_bool(*leaf.type));
    }
    for (const Pipeline::Stage& stage : pipeline.stages()) {
      add_call(*stage.call);
      for (const Pipeline::Port& input : stage.inputs) add_port(input);
    }
    for (const Pipeline::Sink& sink : pipeline.sinks()) add_port(sink.from);
  }

  void add_consumer(const KernelSpec& spec) {
    for (const Pipeline::Result& input : spec.inputs()) {
      add_port(input.from);
      input.parameter ? add(*input.parameter) : add(input.type);
    }
    add_call(*spec.call);
    add(spec.start != nullptr, spec.fills.size(), spec.burst);
  }

  void add_call(const Call& call) {
    for (const Function* function : {call.function.get(), call.second.get()}) {
      if (function == nullptr) continue;
      const Function::Variant& variant = function->on(device_);
      add(variant.digest.low, variant.digest.high);
      has_premises_ |= variant.module.checks && !variant.module.checks->premises.empty();
    }
    for (const Extra& extra : call.extras) {
      add(extra.kind == Extra::Kind::stored ? 1 + static_cast<std::uint64_t>(extra.type->number)
                                            : 0);
    }
  }

  const runtime::Device& device_;
  SmallVector<std::uint64_t, 96> words_;
  bool has_premises_ = false;
};

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

runtime::Kernel& kernel_for(const KernelSpec& spec, runtime::Device& device) {
  static auto* const known =
      new std::unordered_map<std::string, runtime::Kernel*, TextHash, std::equal_to<>>;
  const Key key(spec, device);
  if (const auto found = known->find(key.bytes()); found != known->end()) return *found->second;
  try {
    runtime::Kernel& kernel = runtime::Kernel::get(device, generate(spec, device));
    known->emplace(key.bytes(), &kernel);
    return kernel;
  } catch (const DeviceError& error) {
    blame_arguments(*spec.call, device, error);
    throw;
  }
}

/// Such as `Zip "mul" + Reduce "add"`.
std::string functions_in(const KernelSpec& spec) {
  std::vector<std::string> names;
  const auto add = [&](const Call& call) {
    names.push_back(call.function->description());
    if (call.second) names.push_back(call.second->description());
  };
  if (spec.pipeline != nullptr) {
    for (const Pipeline::Stage& stage : spec.pipeline->stages()) add(*stage.call);
  }
  if (spec.is_consumer()) add(*spec.call);
  return join(names, " + ");
}

runtime::Kernel& traced_kernel_for(const KernelSpec& spec, runtime::Device& device) {
  const std::string functions = functions_in(spec);
  const runtime::trace::Cause cause(nullptr, &functions);
  runtime::Kernel& kernel = kernel_for(spec, device);
  runtime::trace::subject_of(kernel) = functions;
  return kernel;
}

/// Whether `range` is a Stencil's input, of which the device lacks only what lies beyond its part.
bool lacks_halo(const Call& call, const runtime::Device& device, const Value& value, Range range) {
  const auto is_value = [&](const Extra& extra) { return extra.value.get() == &value; };
  const Range own = intersection(range, range_of(call.partition, device));
  return call.function->signature().reads == detail::Signature::Reads::windows &&
         std::ranges::none_of(call.extras, is_value) && value.storage.is_current(device, own);
}

}  // namespace

SmallVector<Pipeline::Result, 2> KernelSpec::inputs() const {
  if (pipeline != nullptr) return pipeline->results();
  SmallVector<Pipeline::Result, 2> all;
  for (const Operand& input : call->inputs) all.push_back({{}, input.type, input.parameter});
  return all;
}

const std::string* intern(const std::string& text) {
  static auto* const texts = new std::set<std::string>;
  return &*texts->insert(text).first;
}

bool should_stream(const Pipeline& pipeline, const Value& output, Range part) {
  const auto& leaves = pipeline.leaves();
  return part.size() * output.storage.element_size() >= bytes_worth_streaming &&
         std::ranges::find(leaves, &output, &Pipeline::Leaf::value) == leaves.end();
}

Launch::Launch(const storage::Part& part, const KernelSpec& spec)
    : device_(part.device),
      call_(spec.call),
      kernel_(runtime::trace::on() ? &traced_kernel_for(spec, *part.device)
                                   : &kernel_for(spec, *part.device)) {
  // The order is that of OSC_PARAMETERS; see generate.cpp.
  const Pipeline* pipeline = spec.pipeline;
  const bool stream = pipeline != nullptr && !pipeline->sinks().empty() &&
                      should_stream(*pipeline, *pipeline->sinks().back().value, part.range);
  number(part.range.begin).number(part.range.size()).number(0).number(stream ? 1 : 0);
  if (pipeline != nullptr) bind_pipeline(*pipeline, part.range);
  if (spec.is_consumer()) bind_extras(*spec.call, own_step);
  if (spec.start != nullptr) bind_extra(*spec.start);
  for (const Extra& fill : spec.fills) bind_extra(fill);
  bind_log(spec);
  bindings_.push_back({.kind = Binding::Kind::end_of_generated});
}

void Launch::bind_pipeline(const Pipeline& pipeline, Range part) {
  const auto& stages = pipeline.stages();
  SmallVector<Steps, 16> readers(pipeline.leaves().size(), own_step), sources;
  for (const Pipeline::Stage& stage : stages) {
    const Steps step = Steps{1} << sources.size();
    sources.push_back(step);
    for (const Pipeline::Port& input : stage.inputs) {
      input.is_stage ? sources.back() |= sources[input.index] : readers[input.index] |= step;
    }
  }
  for (std::size_t k = 0; const Pipeline::Leaf& leaf : pipeline.leaves()) {
    const Steps steps = readers[k++];
    if (leaf.value != nullptr) {
      buffer(leaf.value, part, Access::read).bindings_.back().read_by = steps;
    } else if (pipeline.shape().rank > 1) {
      number(pipeline.shape().rows).number(pipeline.shape().columns);
    }
  }
  for (const Pipeline::Sink& sink : pipeline.sinks()) {
    buffer(sink.value, part, Access::overwrite).bindings_.back().depends_on =
        sources[sink.from.index];
  }
  for (std::size_t k = 0; k < stages.size(); ++k) bind_extras(*stages[k].call, Steps{1} << k);
}

void Launch::bind_extras(const Call& call, Steps step) {
  const std::size_t first = bindings_.size();
  std::size_t of_second = call.second ? call.second->extra_parameters().size() : 0;
  for (const Extra& extra : call.extras) {
    const Function& function = of_second > 0 ? *call.second : *call.function;
    of_second -= of_second > 0 ? 1 : 0;
    if (extra.parameter->is_pointer() && function.on(*device_).explainer) {
      number(extra.kind == Extra::Kind::local ? extra.local_bytes
                                              : extra.seen_by(*device_).size() * extra.type->size);
    }
    bind_extra(extra);
  }
  for (std::size_t k = first; k < bindings_.size(); ++k) bindings_[k].read_by = step;
}

void Launch::bind_log(const KernelSpec& spec) {
  std::size_t global_spare = 0, local_spare = 0;
  const auto add = [&](const Function& function, std::size_t record, Steps step) {
    const Function::Variant& variant = function.on(*device_);
    if (!variant.module.checks) return;
    checked_.push_back({record, step, variant.explainer});
    global_spare = std::max(global_spare, variant.module.checks->global_spare_bytes);
    local_spare = std::max(local_spare, variant.module.checks->local_spare_bytes);
  };
  const std::size_t own = spec.own_record();
  for (std::size_t k = 0; k < own; ++k)
    add(*spec.pipeline->stages()[k].call->function, k, Steps{1} << k);
  if (spec.is_consumer()) add(*spec.call->function, own, own_step);
  if (spec.is_consumer() && spec.call->second) add(*spec.call->second, own + 1, own_step);
  if (local_spare > 0) bindings_.push_back({.kind = Binding::Kind::local, .number = local_spare});
  if (!checked_.empty()) bindings_.push_back({.kind = Binding::Kind::log, .number = global_spare});
}

void Launch::bind_extra(const Extra& extra) {
  Value* copy = extra.copies.empty() ? nullptr : extra.copies[device_->index()];
  Value* contents = copy != nullptr ? copy : extra.value.get();
  const Access access = extra.target != nullptr ? Access::update : Access::read;
  if (extra.kind == Extra::Kind::bytes) {
    bindings_.push_back(
        {.kind = Binding::Kind::bytes, .number = extra.bytes.size(), .bytes = extra.bytes.data()});
  } else if (extra.kind == Extra::Kind::local) {
    bindings_.push_back({.kind = Binding::Kind::local, .number = extra.local_bytes});
  } else if (extra.kind == Extra::Kind::image) {
    image(contents, access);
  } else if (extra.kind == Extra::Kind::sampler) {
    Sampler sampler;
    std::memcpy(&sampler, extra.bytes.data(), sizeof sampler);
    bindings_.push_back({.kind = Binding::Kind::bytes,
                         .number = sizeof(void*),
                         .bytes = runtime::sampler_argument(*device_, sampler)});
  } else if (extra.kind == Extra::Kind::stored) {
    buffer(extra.value.get(), {0, 1}, Access::read);
  } else {
    const Range seen = extra.seen_by(*device_);
    buffer(contents, seen, access);
    if (extra.parameter->kind != Parameter::Kind::view) return;
    const Shape& shape = extra.shape;
    number(seen.size());
    if (shape.rank > 1) number(shape.size() == 0 ? shape.slabs() : seen.size() / shape.slab_size());
    if (shape.rank > 2) number(shape.rows);
    if (shape.rank > 1) number(shape.columns);
  }
}

Launch& Launch::number(std::uint64_t value) {
  bindings_.push_back({.kind = Binding::Kind::number, .number = value});
  return *this;
}

Launch& Launch::buffer(Value* value, Range range, Access access, Range extent) {
  bindings_.push_back({.kind = Binding::Kind::buffer,
                       .access = access,
                       .value = value,
                       .range = range,
                       .extent = extent});
  return *this;
}

Launch& Launch::image(Value* value, Access access) {
  buffer(value, {0, value->storage.capacity()}, access);
  bindings_.back().kind = Binding::Kind::image;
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

template <class Visit>
void Launch::for_each_buffer(const Visit& visit) {
  for (Binding& binding : bindings_) {
    if (binding.value != nullptr) visit(binding, *binding.value);
  }
}

void Launch::enqueue() {
  // The numbers of OSC_PARAMETERS travel as one argument, and the kernel's own each as one.
  SmallVector<std::uint64_t, 32> numbers;
  bool generated = true;
  const auto add_number = [&](std::uint64_t number) {
    if (generated) return numbers.push_back(number);
    kernel_->add_value(&number, sizeof number);
  };
  kernel_->restart();
  for (const Binding& binding : bindings_) {
    switch (binding.kind) {
      case Binding::Kind::number:
        add_number(binding.number);
        break;
      case Binding::Kind::bytes:
        kernel_->add_value(binding.bytes, binding.number);
        break;
      case Binding::Kind::local:
        kernel_->add_local(binding.number);
        break;
      case Binding::Kind::buffer:
        add_number(kernel_->add_region(*device_, binding.region, storage::use_for(binding.access)));
        break;
      case Binding::Kind::image:
        kernel_->add_region(*device_, binding.region, storage::use_for(binding.access));
        break;
      case Binding::Kind::log: {
        const auto place = runtime::FaultLog::of(*device_).reserve(
            *device_, checked_.back().record + 1, binding.number);
        kernel_->add_region(*device_, place.buffer, runtime::Use::read);
        add_number(place.first_record);
        add_number(place.sink);
        break;
      }
      case Binding::Kind::end_of_generated:
        kernel_->add_value(numbers.data(), numbers.size() * sizeof(std::uint64_t));
        generated = false;
        break;
    }
  }
  try {
    kernel_->launch(*device_, grid_);
  } catch (const DeviceError& error) {
    blame_arguments(*call_, *device_, error);
    throw;
  }
  weigh_doubts();
  for_each_buffer([](const Binding& binding, Value& value) {
    if (binding.access == Access::read) return;
    value.storage.wrote(binding.region, binding.range);
    value.storage.trust(binding.range);
    value.storage.doubt(binding.range, binding.doubts);
    value.close_host_access();
  });
}

/// Gives each buffer that is written the doubts of all that it depends on.
void Launch::weigh_doubts() {
  SmallVector<std::pair<Steps, runtime::Doubts>, 2> sources;
  for (const Checked& function : checked_) {
    sources.emplace_back(function.step, runtime::FaultLog::of(*device_).watch(
                                            *device_, function.record, function.explainer));
  }
  for_each_buffer([&](const Binding& binding, const Value& value) {
    if (binding.access == Access::overwrite) return;
    runtime::Doubts doubts = value.storage.doubts(binding.range);
    if (!doubts.empty()) sources.emplace_back(binding.read_by, std::move(doubts));
  });
  if (sources.empty()) return;
  for_each_buffer([&](Binding& binding, const Value& /*value*/) {
    if (binding.access == Access::read) return;
    for (const auto& [steps, doubts] : sources) {
      if ((steps & binding.depends_on) != 0) binding.doubts.add(doubts);
    }
    if (binding.doubts.size() > most_loose_doubts) binding.doubts.bundle();
  });
}

void run(std::span<Launch> launches) {
  using Binding = Launch::Binding;
  const auto for_each_buffer = [&](const auto& visit) {
    for (Launch& launch : launches) {
      launch.for_each_buffer(
          [&](Binding& binding, Value& value) { visit(launch, binding, value); });
    }
  };
  const auto tidy = [](Launch& /*launch*/, Binding& /*binding*/, Value& value) {
    value.storage.tidy();
  };

  std::size_t enqueued = 0;
  try {
    // Every transfer goes first, so that no device waits behind another's kernel for its data.
    for_each_buffer([](Launch& launch, Binding& binding, Value& value) {
      value.check();
      std::optional<runtime::trace::Cause> cause;
      if (runtime::trace::on()) {
        const bool is_halo = lacks_halo(*launch.call_, *launch.device_, value, binding.range);
        cause.emplace(is_halo ? "halo" : nullptr, &runtime::trace::subject_of(*launch.kernel_));
      }
      binding.region =
          value.storage.prepare(launch.device_, binding.range, binding.access, binding.extent);
    });
    for (; enqueued < launches.size(); ++enqueued) launches[enqueued].enqueue();
    // Which device had the bad element must not decide which elements can be read.
    for_each_buffer([](Launch& /*launch*/, Binding& binding, Value& value) {
      if (binding.doubts.empty()) return;
      value.storage.doubt({0, value.storage.capacity()}, binding.doubts);
    });
  } catch (const Error&) {
    // What is half written is lost, unless it can be computed again.
    for_each_buffer([&](Launch& launch, Binding& binding, Value& value) {
      if (enqueued > 0 && binding.access != Access::read && !value.recipe &&
          !value.whole().failure && !value.loan) {
        value.whole().lose(*launch.call_->devices);
      }
    });
    for_each_buffer(tidy);
    throw;
  }
  for_each_buffer(tidy);
}

}  // namespace ossicle::graph
