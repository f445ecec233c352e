#include "ir/binding.hpp"

#include <ossicle/context.hpp>
#include <ossicle/error.hpp>

#include "ir/extras.hpp"
#include "ir/images.hpp"
#include "ir/names.hpp"
#include "ir/node.hpp"
#include "runtime/ranks.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using detail::ArrayAccess;
using Kind = Distribution::Kind;

bool is_chosen(const Argument& argument) {
  return argument.placement != nullptr && argument.placement->chosen;
}

bool is_chosen(const Argument& argument, Kind kind) {
  return is_chosen(argument) && argument.placement->distribution.kind() == kind;
}

bool has_several_devices(const Call& call) {
  return call.devices->size() > 1 || call.ranks != nullptr;
}

void bind_extras(Call& call, Arguments extras, std::size_t position) {
  SmallVector<const Parameter*, 8> wanted;
  for (const Function* function : {call.second.get(), call.function.get()}) {
    if (function == nullptr) continue;
    for (const Parameter& parameter : function->extra_parameters()) wanted.push_back(&parameter);
  }
  const auto order = match_arguments(call, {wanted.data(), wanted.size()}, extras, position);
  call.extras.reserve(wanted.size());
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    const Argument& argument = extras[order[k]];
    Extra& extra = call.extras.emplace_back(
        bind_extra(*call.function, *wanted[k], argument, position + order[k]));
    if (has_several_devices(call) && is_chosen(argument, Kind::block) &&
        argument.placement->distribution.fits(call.devices->size())) {
      extra.parts =
          storage::partition(*call.devices, argument.placement->distribution, *argument.shape);
    }
  }
}

void check_shapes(const Function& function, Arguments inputs, std::size_t position) {
  const bool named = function.signature().inputs.size() == inputs.size();
  const auto name = [&](std::size_t k) {
    return named ? text('`', function.common().parameters[k].name, '`')
                 : text("argument ", position + k);
  };
  for (std::size_t k = 1; k < inputs.size(); ++k) {
    if (*inputs[k].shape == *inputs[0].shape) continue;
    refuse(function,
           text("the inputs differ in size: ", name(0), " has ", to_string(*inputs[0].shape),
                " elements and ", name(k), " has ", to_string(*inputs[k].shape)));
  }
}

void check_distributions(const Call& call, Arguments arguments, std::size_t position) {
  for (const Argument& argument : arguments) {
    if (is_chosen(argument) && !argument.placement->distribution.fits(call.devices->size())) {
      const Distribution& distribution = argument.placement->distribution;
      const std::size_t weights = distribution.weights().size();
      refuse(*call.function,
             text("argument ", position, " is distributed ",
                  weights > 0 ? "with " + count_of(weights, "weight")
                              : text("as single(", distribution.device(), ')'),
                  ", but the context has ", count_of(call.devices->size(), "device")));
    }
    ++position;
  }
}

void check_outputs(const Call& call, Arguments outputs, Arguments arguments) {
  for (const Argument& output : outputs) {
    const Value* value = ArrayAccess::value(*output.array);
    const auto is_same = [&](const Argument& other) {
      const Value* written = other.target != nullptr ? ArrayAccess::value(*other.target) : nullptr;
      return other.target == output.target ||
             (value != nullptr && written != nullptr && &value->whole() == &written->whole() &&
              value->overlaps(*written));
    };
    if (std::ranges::count_if(outputs, is_same) + std::ranges::count_if(arguments, is_same) > 1) {
      refuse(*call.function, "a container that receives a result is passed as out(...) twice");
    }
  }
  for (const Extra& extra : call.extras) {
    const auto clashes = [&](const Extra& other) {
      return other.target != nullptr && other.value && other.value != extra.value &&
             &other.value->whole() == &extra.value->whole() && other.value->overlaps(*extra.value);
    };
    if (extra.target != nullptr && extra.value && std::ranges::any_of(call.extras, clashes)) {
      refuse(*call.function,
             text("the out(...) for `", extra.parameter->name, "` overlaps another"));
    }
  }
  for (const Arguments& list : {outputs, arguments}) {
    for (const Argument& argument : list) {
      const Value* value =
          argument.target != nullptr ? ArrayAccess::value(*argument.target) : nullptr;
      if (value != nullptr && value->loan && value->loan->read_only) {
        refuse(*call.function, text(describe(argument), ' ', value->loan->why_read_only()));
      }
    }
  }
}

Distribution preferred_distribution(const Call& call, Arguments outputs, Arguments inputs,
                                    Arguments extras) {
  for (const Arguments& list : {outputs, inputs}) {
    for (const Argument& argument : list) {
      if (is_chosen(argument)) return argument.placement->distribution;
    }
  }
  for (const Argument& extra : extras) {
    if (is_chosen(extra, Kind::block)) return extra.placement->distribution;
  }
  const Distribution& inherited = inputs[0].placement->distribution;
  return inherited.fits(call.devices->size()) ? inherited : Distribution::block();
}

/// A container that is written whole keeps the call on one device.
std::optional<std::size_t> only_device(const Call& call, Arguments extras) {
  std::optional<std::size_t> device;
  bool written_whole = false;
  for (const Argument& extra : extras) {
    if (extra.target == nullptr) continue;
    written_whole |= !is_chosen(extra);
    if (!is_chosen(extra, Kind::single)) continue;
    const std::size_t own = extra.placement->distribution.device();
    if (device.value_or(own) != own) {
      refuse(*call.function,
             text("it writes containers that are on single devices ", *device, " and ", own));
    }
    device = own;
  }
  if (!device && written_whole) {
    // The device that has the most of the work anyway.
    const std::vector<double>& weights = call.distribution.weights();
    device = weights.empty() ? call.distribution.device()
                             : std::ranges::max_element(weights) - weights.begin();
  }
  if (device && has_several_devices(call) &&
      std::ranges::any_of(extras, [](const Argument& a) { return is_chosen(a, Kind::block); })) {
    refuse(
        *call.function,
        "one extra container is distributed in blocks, but another is written whole, which needs a "
        "single device. Give that one a block or a copy distribution too");
  }
  return device;
}

void check_features(const Function& function, const runtime::Device& device) {
  const Module& module = function.on(device).module;
  const DeviceInfo& info = device.info();
  const auto require = [&](bool used, bool present, const char* feature) {
    if (used && !present) {
      throw DeviceError(
          text(function.description(), " uses ", feature, ", which ", info.name, " lacks"));
    }
  };
  require(module.doubles, device.traits().doubles, "double (cl_khr_fp64)");
  require(module.effects.halves, device.traits().halves, "half arithmetic (cl_khr_fp16)");
}

/// For a call that several devices share, whatever its size.
void check_written_copies(const Call& call) {
  for (const Extra& extra : call.extras) {
    if (extra.target == nullptr) continue;
    const auto& [distribution, chosen] = extra.target->placement();
    if (!chosen || distribution.kind() != Kind::copy || combiner_of(distribution) != nullptr)
      continue;
    refuse(*call.function,
           text("the out(...) for `", extra.parameter->name,
                "` is distributed as copy(), so only one device's writes could be kept. Use "
                "copy(combine, identity) to merge the copies, Replicas to keep them apart, or "
                "single()"));
  }
}

void check_device(const Call& call, const runtime::Device& device) {
  const Function& function = *call.function;
  check_features(function, device);
  if (call.second) check_features(*call.second, device);
  check_images(call, device);

  const DeviceInfo& info = device.info();
  const auto limit = [&](std::size_t wanted, std::size_t most, const auto& what) {
    if (wanted > most)
      refuse(function, text(what(), " is ", wanted, ", but ", info.name, " allows ", most));
  };
  limit(call.work_group_size, info.max_work_group_size, [] { return "the work-group size"; });
  const auto& checks = function.on(device).module.checks;
  std::size_t local_bytes = checks ? checks->local_spare_bytes : 0;
  for (const Extra& extra : call.extras) {
    const Parameter* parameter = extra.parameter;
    const auto in_bytes = [&](const char* space) {
      return text("the ", space, " memory in bytes, with parameter `", parameter->name, "`,");
    };
    local_bytes = std::max(local_bytes + extra.local_bytes, extra.local_bytes);
    limit(local_bytes, info.local_memory, [&] { return in_bytes("local"); });
    if (parameter->kind == Parameter::Kind::constant) {
      limit(extra.shape.size() * extra.type->size, device.traits().max_constant_bytes,
            [&] { return in_bytes("__constant"); });
    }
  }
}

/// The call whose result is the one input, if its size is not known and need not be.
const Call* unsized_source(const Call& call, Arguments outputs, Arguments arguments,
                           std::size_t input_count) {
  const detail::Array* input = arguments[0].array;
  if (input == nullptr || !input->is_unsized()) return nullptr;
  const auto is_fixed = [](const Argument& output) {
    const Value* old = ArrayAccess::value(*output.array);
    return output.array->is_slice() || (old != nullptr && old->is_fixed());
  };
  const Value& value = *ArrayAccess::value(*input);
  const bool can_wait =
      value.is_unsized && value.producer && value.producer->call.devices == call.devices &&
      std::ranges::all_of(arguments.first(input_count),
                          [&](auto& a) { return a.array == input; }) &&
      std::ranges::none_of(arguments, &Argument::target) && std::ranges::none_of(outputs, is_fixed);
  return can_wait ? &value.producer->call : nullptr;
}

/// Throws ArgumentError for a container that is spread over other ranks than the call's.
void check_ranks(const Call& call, Arguments outputs) {
  const auto check = [&](const Value& value) {
    if (!value.is_spread()) return;
    if (call.ranks != nullptr && value.whole().share->ranks == call.ranks->id()) return;
    refuse(*call.function,
           "a container is spread over the ranks of another context. Use it in that context, or "
           "gather it there first");
  };
  for_each_value(call, check);
  for (const Argument& output : outputs) {
    const Value* value = ArrayAccess::value(*output.array);
    if (value != nullptr && value->base) check(*value);
  }
}

}  // namespace

void fit_views(Arguments inputs) {
  const auto open_axis = [](const Argument& input) {
    return input.view ? input.view->open_axis() : std::nullopt;
  };
  for (const Argument& input : inputs) {
    const std::optional<std::size_t> axis = open_axis(input);
    if (!axis) continue;
    const auto other =
        std::ranges::find_if(inputs, [&](const Argument& any) { return open_axis(any) != axis; });
    input.view->fit(other != inputs.end() ? &*other->shape : nullptr);
  }
}

void check_resizable(const Call& call, const Argument& output, const Shape& shape) {
  const Value* value = ArrayAccess::value(*output.array);
  const bool borrows = value != nullptr && value->loan;
  if ((!borrows && !output.array->is_slice() && !output.view) || *output.shape == shape) return;
  refuse(*call.function, text("the result is ", to_string(shape), ", but its out(...) ",
                              borrows       ? "borrows "
                              : output.view ? "is a block of "
                                            : "is a slice of ",
                              to_string(*output.shape), " elements and cannot be resized"));
}

Call make_call(const std::shared_ptr<const Function>& function, Arguments outputs,
               Arguments arguments, std::size_t input_count, std::size_t work_group_size,
               const Form& form) {
  const Arguments inputs = arguments.first(input_count);
  const Arguments extras = arguments.subspan(input_count);
  // New containers are not among the caller's arguments.
  const std::size_t first_input = outputs.empty() || outputs[0].temporary ? 1 : outputs.size() + 1;

  Call call;
  call.function = function;
  call.devices = devices_of(Context::current());
  call.ranks = call.devices->ranks();
  call.second = form.second;
  const Call* source =
      form.takes_unsized ? unsized_source(call, outputs, arguments, input_count) : nullptr;
  call.is_unsized = source != nullptr;
  call.shape = call.is_unsized ? source->shape : *inputs[0].shape;
  // Checking the extras may wait, and so let another thread run that call.
  const storage::Partition source_parts = call.is_unsized ? source->partition : call.partition;
  call.result_shape = form.result_shape.value_or(call.shape);
  call.work_group_size = work_group_size;
  // The facts that the checks rely on must hold on every device.
  for (std::size_t d = 0; d < call.devices->size(); ++d) {
    function->on((*call.devices)[d]);
    if (call.second) call.second->on((*call.devices)[d]);
  }

  if (!form.any_shapes && !call.is_unsized) check_shapes(*function, inputs, first_input);
  for (std::size_t k = 0; k < input_count; ++k) {
    const Argument& input = inputs[k];
    call.inputs.push_back({input.array != nullptr ? ArrayAccess::share(*input.array) : nullptr,
                           input.type, k, call.is_unsized ? call.shape : *input.shape});
    if (k >= function->signature().inputs.size()) call.inputs.back().parameter.reset();
  }
  const std::size_t first_extra = first_input + input_count + form.unlisted;
  bind_extras(call, extras, first_extra);
  check_outputs(call, outputs, arguments);
  for (const Argument& output : outputs) {
    if (!form.late_results) check_resizable(call, output, call.result_shape);
  }
  check_distributions(call, outputs, 1);
  check_distributions(call, inputs, first_input);
  check_distributions(call, extras, first_extra);
  check_ranks(call, outputs);

  call.distribution = preferred_distribution(call, outputs, inputs, extras);
  const auto device = only_device(call, extras);
  call.on_first_rank = device.has_value();
  if (!device) {
    if (has_several_devices(call) && call.distribution.kind() != Kind::single)
      check_written_copies(call);
    call.partition = storage::partition(*call.devices, call.distribution, call.shape);
  } else if (call.shape.size() > 0 && (call.ranks == nullptr || call.ranks->rank() == 0)) {
    call.partition.push_back({&(*call.devices)[*device], {0, call.shape.size()}});
  }
  for (const storage::Part& part : call.partition) check_device(call, *part.device);
  if (call.is_unsized) call.partition = source_parts;

  for (std::size_t k = 0; k < input_count; ++k) {
    if (inputs[k].temporary && call.inputs[k].value) call.inputs[k].value->named = false;
  }
  for_each_value(call, [](Value& value) { value.whole().writable = nullptr; });
  return call;
}

}  // namespace ossicle::graph
