#include "launch/describe.hpp"

#include <cstring>
#include <set>

#include "launch/premises.hpp"
#include "runtime/image.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using Binding = KernelArguments::Binding;
using Hook = Description::Hook;
using Kind = Description::Parameter::Kind;
using Port = Pipeline::Port;

std::span<const Extra> extras_of(const Call& call) {
  return {call.extras.data(), call.extras.size()};
}

/// Whether a CPU should write past its caches. That saves reading each line first, unless it was
/// just read as an input.
bool should_stream(const KernelSpec& spec, Range part) {
  const auto has_cells = [&](const Stored& step) {
    return step.range.size() >= spec.last().range.size() &&
           std::ranges::any_of(step.hook->sinks, &Pipeline::Sink::value);
  };
  const auto step = std::ranges::find_if(spec.steps, has_cells);
  const Stored& store = step != spec.steps.end() ? *step : spec.store;
  const bool stores = store.hook != nullptr && !store.hook->sinks.empty();
  const Pipeline* hook = stores ? store.hook : spec.load;
  if (hook == nullptr) return false;
  const std::size_t count =
      stores ? std::max(store.range.size(), store.extent.size()) : part.size();
  std::size_t bytes = 0;
  for (const Pipeline::Sink& sink : hook->sinks) {
    const auto reads_it = [&](const Stored& other) { return other.hook->reads(*sink.value); };
    if (hook->reads(*sink.value) || (spec.load != nullptr && spec.load->reads(*sink.value)) ||
        std::ranges::any_of(spec.steps, reads_it)) {
      return false;
    }
    bytes += count * sink.value->storage.element_size();
  }
  return bytes >= bytes_worth_streaming;
}

class Describer {
 public:
  Describer(const storage::Part& part, const KernelSpec& spec, Description& kernel,
            KernelArguments& arguments)
      : part_(part), device_(*part.device), spec_(spec), kernel_(kernel), arguments_(arguments) {}

  void describe() {
    number({"osc_first", Kind::number}, part_.range.begin);
    number({"osc_count", Kind::number}, part_.range.size());
    number({"osc_zero", Kind::number}, 0);
    number({"osc_stream", Kind::number}, should_stream(spec_, part_.range) ? 1 : 0);
    if (spec_.chain == nullptr && (spec_.load == nullptr || !spec_.load->results.empty())) {
      add_own_functions();
    }
    if (spec_.chain != nullptr) {
      add_chain(*spec_.chain);
    } else if (spec_.load != nullptr) {
      add_hook(*spec_.load, kernel_.load, stems::load, {nullptr, part_.range});
    } else {
      for (const Operand& input : spec_.call->inputs) add_result({{}, input.type, input.parameter});
    }
    if (spec_.store.hook != nullptr) {
      number({stems::store.first, Kind::number}, spec_.store.range.begin);
      add_hook(*spec_.store.hook, kernel_.store, stems::store, spec_.store);
    }
    if (!scalars_.stages.empty()) add_scalars();
    add_log();
  }

 private:
  /// A scalar's stages have no records until all else is listed, so they take the highest bits.
  static Steps scalar_step(std::size_t stage) { return own_step >> (stage + 1); }

  void number(const Description::Parameter& parameter, std::uint64_t value) {
    kernel_.parameters.push_back(parameter);
    arguments_.numbers.push_back(value);
  }

  Binding& bind(const Description::Parameter& parameter, const Binding& binding) {
    kernel_.parameters.push_back(parameter);
    return arguments_.bindings.emplace_back(binding);
  }

  Binding& buffer(const Description::Parameter& parameter, Value* value, Range range,
                  Access access) {
    arguments_.numbers.push_back(0);
    return bind(parameter, {.kind = Binding::Kind::buffer,
                            .access = access,
                            .offset = narrow(arguments_.numbers.size() - 1),
                            .value = value,
                            .range = range});
  }

  /// Returns the steps that it depends on, its own included.
  Steps add_use(const Application& use, bool shares_record = false) {
    const Function::Variant& variant = use.function.on(device_);
    const std::size_t record = shares_record ? records_ - 1 : records_++;
    const std::uint16_t index = narrow(kernel_.uses.size());
    const auto& checks = variant.module.checks;
    kernel_.uses.push_back({&use.function.code_on(device_), static_cast<std::uint32_t>(record),
                            checks ? premises_held(use, device_) : 0U});
    if (checks && !shares_record) {
      arguments_.checked.push_back({record, &variant.explainer});
      global_spare_ = std::max(global_spare_, checks->global_spare_bytes);
      local_spare_ = std::max(local_spare_, checks->local_spare_bytes);
    }
    Steps sources = step_of(index);
    for (std::size_t k = use.function.signature().inputs.size(); const Extra& extra : use.extras) {
      if (checks && extra.parameter->is_pointer()) {
        number({stems::extra_bytes, Kind::number, 0, index, narrow(k)},
               extra.kind == Extra::Kind::local ? extra.local_bytes
                                                : extra.seen_by(device_).size() * extra.type->size);
      }
      sources |= add_extra(stems::extra, index, k++, extra);
    }
    return sources;
  }

  Steps step_of(std::size_t use) const { return Steps{1} << kernel_.uses[use].record; }

  /// Returns the steps that compute it.
  Steps add_extra(const char* stem, std::uint16_t use, std::size_t index, const Extra& extra) {
    Description::Parameter parameter{stem, Kind::value, 0, use, narrow(index)};
    const auto as = [&](Kind kind) {
      parameter.kind = kind;
      return parameter;
    };
    if (extra.kind == Extra::Kind::bytes) {
      parameter.size = narrow(extra.bytes.size());
      bind(parameter,
           {.kind = Binding::Kind::bytes, .size = parameter.size, .bytes = extra.bytes.data()});
    } else if (extra.kind == Extra::Kind::local) {
      bind(as(Kind::local), {.kind = Binding::Kind::local, .size = extra.local_bytes});
    } else if (extra.kind == Extra::Kind::sampler) {
      Sampler sampler;
      std::memcpy(&sampler, extra.bytes.data(), sizeof sampler);
      bind(as(Kind::handle), {.kind = Binding::Kind::bytes,
                              .size = sizeof(void*),
                              .bytes = runtime::sampler_argument(device_, sampler)});
    } else if (extra.kind != Extra::Kind::stored) {
      add_container(parameter, extra);
    } else if (extra.value->producer) {
      parameter.size = scalars_.add(*extra.value->producer).index;
      kernel_.parameters.push_back(as(Kind::computed));
      return scalar_sources(parameter.size);
    } else {
      if (extra.type->kind == Type::Kind::number) {
        parameter.detail = 1 + static_cast<std::uint8_t>(extra.type->number);
      }
      buffer(as(Kind::element), extra.value.get(), {0, 1}, Access::read).read_by = step_of(use);
    }
    return 0;
  }

  void add_container(Description::Parameter parameter, const Extra& extra) {
    Value* copy = extra.copies.empty() ? nullptr : extra.copies[device_.index()];
    Value* contents = copy != nullptr ? copy : extra.value.get();
    const Access access = extra.target != nullptr ? Access::update : Access::read;
    const Range seen = extra.seen_by(device_);
    const bool is_image = extra.kind == Extra::Kind::image;
    const Parameter& declared = *extra.parameter;
    parameter.kind = is_image                                     ? Kind::handle
                     : declared.kind == Parameter::Kind::constant ? Kind::constant_buffer
                     : declared.restricted                        ? Kind::restricted_buffer
                                                                  : Kind::buffer;
    Binding& binding =
        is_image ? bind(parameter,
                        {.kind = Binding::Kind::image,
                         .access = access,
                         .value = contents,
                         .range = {0, contents != nullptr ? contents->storage.capacity() : 0}})
                 : buffer(parameter, contents, seen, access);
    binding.read_by = step_of(parameter.index);
    binding.depends_on = ~Steps{0};
    if (declared.kind != Parameter::Kind::view) return;

    const Shape& shape = extra.shape;
    std::uint8_t count = 0;
    const auto size = [&](std::size_t extent) {
      number({stems::extra_size, Kind::number, ++count, parameter.index, parameter.member}, extent);
    };
    size(seen.size());
    if (declared.view_rank > 1)
      size(shape.size() == 0 ? shape.slabs() : seen.size() / shape.slab_size());
    if (declared.view_rank > 2) size(shape.rows);
    if (declared.view_rank > 1) size(shape.columns);
  }

  void add_own_functions() {
    const Call& call = *spec_.call;
    const std::size_t of_second = call.second ? call.second->extra_parameters().size() : 0;
    const std::size_t sets = std::max<std::size_t>(spec_.burst, 1);
    const std::size_t count = (call.extras.size() - of_second) / sets;
    Steps sources = own_step;
    for (std::size_t k = 0; k < sets; ++k) {
      // Only a burst hands positions to the kernel's own function as they are, in its second input.
      sources |= add_use({*call.function, extras_of(call).subspan(of_second + k * count, count),
                          spec_.burst > 0 ? 2U : 0U, call.shape},
                         k > 0);
    }
    // Which frame has which size must not make another kernel.
    std::uint32_t in_all_frames = UINT32_MAX;
    for (const Description::Use& frame : kernel_.uses) in_all_frames &= frame.premises;
    for (Description::Use& frame : kernel_.uses) frame.premises = in_all_frames;

    arguments_.own_sources.push_back(sources);
    for (const Node* twin : spec_.twins) {
      arguments_.own_sources.push_back(add_use({*twin->call.function, extras_of(twin->call)}));
    }
    kernel_.head.own_uses = static_cast<std::uint8_t>(kernel_.uses.size());
    if (call.second) {
      arguments_.own_sources[0] |= add_use({*call.second, extras_of(call).first(of_second)});
      kernel_.head.has_second = true;
    }
    if (spec_.start != nullptr) {
      add_extra(stems::start, call.second ? kernel_.head.own_uses : 0, 0, *spec_.start);
    }
    for (std::size_t k = 0; k < spec_.fills.size(); ++k)
      add_extra(stems::fill, 0, k, spec_.fills[k]);
  }

  void add_chain(const Chain& chain) {
    slot_sources_.resize(chain.slots.size());
    for (const Chain::Slot& slot : chain.slots) {
      kernel_.slots.push_back({Description::Layout(*slot.type)});
      kernel_.slots.back().is_in_memory = slot.is_in_memory ? 1 : 0;
    }
    kernel_.steps.resize(spec_.steps.size());
    auto joint = chain.joints.begin();
    for (std::size_t k = 0; k < spec_.steps.size(); ++k) {
      while (joint != chain.joints.end() && joint->level < chain.steps[k].level)
        add_joint(*joint++);
      number({stems::step(k).first, Kind::number}, spec_.steps[k].range.begin);
      add_hook(*spec_.steps[k].hook, kernel_.steps[k], stems::step(k), spec_.steps[k]);
    }
    while (joint != chain.joints.end()) add_joint(*joint++);
  }

  void add_joint(const Chain::Joint& joint) {
    const std::uint16_t use = narrow(kernel_.uses.size());
    Steps sources = own_step | add_use({*joint.node->call.function, extras_of(joint.node->call)});
    kernel_.joints.push_back({use, narrow(joint.constants.size())});
    for (std::size_t k = 0; k < joint.constants.size(); ++k) {
      add_extra(stems::fill, use, k, joint.constants[k]);
    }
    const auto give_type = [&](std::uint16_t slot, std::size_t member, bool is_result) {
      kernel_.slots[slot].use = use;
      kernel_.slots[slot].member = narrow(member);
      kernel_.slots[slot].is_result = is_result ? 1 : 0;
    };
    for (std::size_t k = 0; k < joint.inputs.size(); ++k) {
      give_type(joint.inputs[k], k, false);
      sources |= slot_sources_[joint.inputs[k]];
    }
    for (std::size_t k = 0; k < joint.outputs.size(); ++k) {
      give_type(joint.outputs[k], k, true);
      slot_sources_[joint.outputs[k]] = sources;
    }
  }

  void add_result(const Pipeline::Result& result) {
    kernel_.load.results.push_back({Description::Layout(*result.type), result.from,
                                    narrow(result.parameter.value_or(Description::none))});
  }

  /// The steps that each leaf of a hook is read by, and that each stage depends on.
  struct Flow {
    SmallVector<Steps, 12> readers = {};
    SmallVector<Steps, 16> sources = {};
    Steps given = 0;
    /// For the leaves of a chain's step.
    SmallVector<Steps, 12> leaf_sources = {};

    /// Notes that a step takes what is at a port, and returns the steps that this depends on.
    Steps take(const Port& port, Steps step) {
      const Steps guard = port.guard != 0 ? sources[port.guard - 1] : 0;
      if (port.kind == Port::Kind::leaf) readers[port.index] |= step;
      return step | guard |
             (port.kind == Port::Kind::stage   ? sources[port.index]
              : port.kind == Port::Kind::given ? given
              : leaf_sources.empty()           ? 0
                                               : leaf_sources[port.index]);
    }
  };

  void add_stages(const Pipeline& pipeline, Hook& hook, Flow& flow) {
    flow.readers.resize(pipeline.leaves.size());
    for (const auto& [node, inputs] : pipeline.stages) {
      std::uint64_t positions = 0;
      for (std::size_t k = 0; k < std::min<std::size_t>(inputs.size(), 64); ++k) {
        if (!node->call.inputs[k].value) positions |= std::uint64_t{1} << k;
      }
      const std::size_t use = kernel_.uses.size();
      hook.stages.push_back({narrow(use), narrow(node->pattern.role == Role::select ? 1 : 0)});
      Steps sources =
          add_use({*node->call.function, extras_of(node->call), positions, node->call.shape});
      for (const Port& input : inputs) {
        hook.inputs.push_back(input);
        sources |= flow.take(input, step_of(use));
      }
      flow.sources.push_back(sources);
    }
  }

  void add_hook(const Pipeline& pipeline, Hook& hook, const stems::OfHook& names,
                const Stored& at) {
    Flow flow{.given = arguments_.own_sources.empty() ? 0 : arguments_.own_sources[0]};
    for (std::size_t k = 0; spec_.chain != nullptr && k < pipeline.leaves.size(); ++k) {
      const std::optional<std::uint16_t> slot = pipeline.leaves[k].slot;
      flow.leaf_sources.push_back(slot ? slot_sources_[*slot] : 0);
    }
    add_stages(pipeline, hook, flow);
    for (std::size_t k = 0; k < pipeline.results.size(); ++k) {
      add_result(pipeline.results[k]);
      const std::size_t owner = spec_.twins.empty() ? 0 : k;
      arguments_.own_sources[owner] |= flow.take(pipeline.results[k].from, step_of(owner));
    }
    if (!pipeline.folds.empty()) add_folds(pipeline, hook, flow);
    for (const auto& [from, value, map, slot] : pipeline.sinks) {
      const Steps sources = flow.take(from, from.kind == Port::Kind::leaf ? own_step : 0);
      const std::uint16_t index = narrow(hook.sinks.size());
      Hook::Sink& sink =
          hook.sinks.emplace_back(Hook::Sink{from, slot.value_or(Description::none)});
      if (slot) {
        slot_sources_[*slot] = sources;
        continue;
      }
      const Range range = map != nullptr ? reach_of(*map, at.range) : at.range;
      if (map != nullptr) sink.mapping = add_map(*map, range, pipeline.shape, names.sink, index);
      Binding& binding = buffer({names.sink, Kind::buffer, 0, index}, value, range,
                                map != nullptr ? Access::update : Access::overwrite);
      binding.extent = at.extent;
      binding.depends_on = sources | (map != nullptr ? own_step : 0);
    }
    for (const Pipeline::Leaf& leaf : pipeline.leaves) {
      const std::size_t k = hook.leaves.size();
      Hook::Leaf described{Description::Layout(*leaf.type), Hook::Leaf::Kind::slot};
      described.slot = leaf.slot.value_or(Description::none);
      if (!leaf.slot) {
        described.kind = add_leaf(leaf, pipeline.shape, names, narrow(k), at, flow.readers[k]);
      }
      if (leaf.map != nullptr && described.kind == Hook::Leaf::Kind::stored) {
        described.mapping = add_map(*leaf.map, reach_of(*leaf.map, at.range), pipeline.shape,
                                    names.leaf, narrow(k));
      }
      hook.leaves.push_back(described);
    }
  }

  /// For a buffer that begins with this range.
  Description::Mapping add_map(const IndexMap& given, Range range, const Shape& shape,
                               const char* stem, std::uint16_t index) {
    const std::optional<IndexMap> matrix =
        spec_.locates_hooks() && shape.rank == 2 && stem != stems::load.leaf
            ? as_matrix(given, shape.columns)
            : std::nullopt;
    const IndexMap& map = matrix ? *matrix : given;
    std::uint16_t count = 0;
    const auto add = [&](std::size_t value) {
      number({stem, Kind::number, 0, index, count++}, value);
    };
    add(map.offset - range.begin);
    for (const auto& [extent, stride] : map.axes) {
      add(extent);
      add(static_cast<std::size_t>(stride));
    }
    using Stride = Description::Mapping::Stride;
    const std::ptrdiff_t stride = map.axes.back().stride;
    return {static_cast<std::uint8_t>(map.axes.size()),
            stride == 0   ? Stride::none
            : stride == 1 ? Stride::one
                          : Stride::any,
            matrix.has_value()};
  }

  Hook::Leaf::Kind add_leaf(const Pipeline::Leaf& leaf, const Shape& shape,
                            const stems::OfHook& names, std::uint16_t index, const Stored& at,
                            Steps readers) {
    if (leaf.value == nullptr) {
      if (shape.rank == 1) return Hook::Leaf::Kind::position;
      number({names.rows, Kind::number}, shape.rows);
      number({names.columns, Kind::number}, shape.columns);
      return Hook::Leaf::Kind::point;
    }
    const Range range = leaf.map != nullptr ? reach_of(*leaf.map, at.range) : at.range;
    const bool is_direct = spec_.reads_buffers && &names == &stems::load;
    const std::byte* element = leaf.value->storage.filling(range);
    if (element != nullptr && !is_direct && !leaf.is_late && leaf.type->size <= largest_filling &&
        !leaf.value->whole().failure) {
      const std::uint16_t size = narrow(round_up(leaf.type->size, 4));
      bind({names.leaf, Kind::value, 0, index, Description::none, size},
           {.kind = Binding::Kind::bytes, .size = size, .bytes = element});
      return Hook::Leaf::Kind::filled;
    }
    Binding& binding =
        buffer({names.leaf, is_direct ? Kind::restricted_buffer : Kind::buffer, 0, index},
               leaf.value, range, Access::read);
    if (leaf.map == nullptr) binding.extent = at.extent;
    binding.read_by = readers;
    return Hook::Leaf::Kind::stored;
  }

  void add_folds(const Pipeline& pipeline, Hook& hook, Flow& flow) {
    SmallVector<Steps> sources;
    for (const Pipeline::Fold& fold : pipeline.folds) {
      const std::uint16_t use = narrow(kernel_.uses.size());
      const Steps own = add_use({*fold.call->function, extras_of(*fold.call)});
      sources.push_back(own | flow.take(fold.from, step_of(use)));
      if (fold.how.start != nullptr) add_extra(stems::start, use, 0, *fold.how.start);
      hook.folds.push_back({fold.from, use, fold.flags.value_or(Description::none),
                            fold.how.commutative, fold.how.start != nullptr});
    }
    arguments_.fold_bindings = arguments_.bindings.size();
    Steps wanting_found = 0;
    for (std::uint16_t k = 0; k < narrow(sources.size()); ++k) {
      for (const char* stem : {"osc_partials", "osc_total"}) {
        buffer({stem, Kind::buffer, 0, k}, nullptr, {}, Access::overwrite).depends_on = sources[k];
      }
      if (pipeline.folds[k].how.found != nullptr) wanting_found |= sources[k];
    }
    buffer({"osc_flags", Kind::buffer}, nullptr, {}, Access::overwrite);
    buffer({"osc_found", Kind::buffer}, nullptr, {}, Access::overwrite).depends_on = wanting_found;
    buffer({"osc_counter", Kind::buffer}, nullptr, {}, Access::update);
    if (sources.size() > 1) buffer({"osc_bundle", Kind::buffer}, nullptr, {}, Access::overwrite);
    arguments_.fold_number = arguments_.numbers.size();
    number({"osc_finishes", Kind::number}, 0);
  }

  Steps scalar_sources(std::size_t stage) const {
    // Each stage comes after those that it reads.
    Steps sources = scalar_step(stage);
    for (std::size_t k = stage + 1; k-- > 0;) {
      if ((sources & scalar_step(k)) == 0) continue;
      for (const Port& input : scalars_.stages[k].inputs) {
        if (input.kind == Port::Kind::stage) sources |= scalar_step(input.index);
      }
    }
    return sources;
  }

  void add_scalars() {
    Flow flow;
    const std::size_t first = records_;
    add_stages(scalars_, kernel_.scalars, flow);
    // Now they have records, whose bits take the place of those that stood for them.
    const auto settle = [&](Steps& steps) {
      for (std::size_t k = 0; k < scalars_.stages.size(); ++k) {
        if ((steps & scalar_step(k)) != 0) steps |= Steps{1} << (first + k);
      }
    };
    for (Binding& binding : arguments_.bindings) settle(binding.depends_on);
    std::ranges::for_each(arguments_.own_sources, settle);
    for (const Pipeline::Leaf& leaf : scalars_.leaves) {
      const std::size_t k = kernel_.scalars.leaves.size();
      kernel_.scalars.leaves.push_back({Description::Layout(*leaf.type), Hook::Leaf::Kind::stored});
      buffer({stems::scalars.leaf, Kind::buffer, 0, narrow(k)}, leaf.value, {0, 1}, Access::read)
          .read_by = flow.readers[k];
    }
  }

  void add_log() {
    if (local_spare_ > 0) {
      bind({"osc_local_spare", Kind::local}, {.kind = Binding::Kind::local, .size = local_spare_});
    }
    if (arguments_.checked.empty()) return;
    Binding& log = buffer({"osc_log", Kind::buffer}, nullptr, {}, Access::read);
    log.kind = Binding::Kind::log;
    log.size = global_spare_;
    number({"osc_log_sink", Kind::number}, 0);
  }

  const storage::Part& part_;
  runtime::Device& device_;
  const KernelSpec& spec_;
  Description& kernel_;
  KernelArguments& arguments_;
  Pipeline scalars_;
  std::vector<Steps> slot_sources_;
  std::size_t records_ = 0;
  std::size_t global_spare_ = 0;
  std::size_t local_spare_ = 0;
};

}  // namespace

const std::string* intern(const std::string& text) {
  static auto* const texts = new std::set<std::string>;
  return &*texts->insert(text).first;
}

Description describe(const storage::Part& part, const KernelSpec& spec,
                     KernelArguments& arguments) {
  const runtime::Device& device = *part.device;
  const Code& lead = spec.call->function->code_on(device);
  const bool only_hooks =
      spec.load != nullptr && spec.load->results.empty() && spec.load->folds.empty();
  Description kernel{
      {.file = spec.file,
       .glue = spec.glue,
       .lead = &lead,
       .pack = static_cast<std::uint32_t>(spec.pack),
       .own_uses = 0,
       .has_second = false,
       .has_start = spec.start != nullptr,
       .has_fills = !spec.fills.empty(),
       .has_load = spec.load != nullptr && !spec.reads_buffers,
       .has_store = spec.store.hook != nullptr,
       .passes_input = spec.passes_input,
       .is_called_once = lead.module.kernel || (only_hooks && spec.call->runs_item_by_item()),
       .gpu = device.wants_gpu_shapes(),
       .ptx = device.traits().inline_ptx,
       .threads = device.groups_are_threads(),
       .doubles = device.traits().doubles,
       .packs_cross_rows = spec.packs_cross_rows,
       .gives_sums = spec.gives_sums,
       .most_registers = spec.most_registers},
      spec.defines};
  Describer(part, spec, kernel, arguments).describe();
  return kernel;
}

std::string functions_in(const Description& kernel) {
  std::vector<std::string> names;
  const auto add = [&](std::size_t use) { names.push_back(kernel.uses[use].code->description); };
  if (!kernel.steps.empty()) {
    for (std::size_t k = 0; k < kernel.uses.size() - kernel.scalars.stages.size(); ++k) add(k);
    return names.empty() ? kernel.head.lead->description : join(names, " + ");
  }
  for (const Hook::Stage& stage : kernel.load.stages) add(stage.use);
  for (std::size_t k = 0; k < kernel.head.own_uses + (kernel.head.has_second ? 1U : 0U); ++k) {
    if (k == 0 || kernel.uses[k].record != kernel.uses[0].record) add(k);
  }
  for (const Hook::Stage& stage : kernel.store.stages) add(stage.use);
  for (const Hook::Fold& fold : kernel.folding().folds) add(fold.use);
  return names.empty() ? kernel.head.lead->description : join(names, " + ");
}

}  // namespace ossicle::graph
