#include "codegen/stages.hpp"

#include "support/text.hpp"

namespace ossicle::graph {

Stages::Stages(const Hook& hook, Interface& interface, std::vector<CodeType> given,
               std::size_t number)
    : hook_(hook), interface_(interface), given_(std::move(given)), number_(number) {
  std::span<const Port> inputs(hook.inputs.data(), hook.inputs.size());
  for (std::size_t k = 0; k < hook.stages.size(); ++k) {
    const std::size_t count = interface.code(hook.stages[k].use).inputs;
    add_stage(k, inputs.first(count));
    inputs = inputs.subspan(count);
  }
}

// That of the first parameter that takes it.
CodeType Stages::leaf_type(std::size_t leaf) {
  if (const std::uint16_t slot = hook_.leaves[leaf].slot; slot != Description::none) {
    return interface_.slot_type(slot);
  }
  const auto is_it = [&](const Port& port) {
    return port.kind == Port::Kind::leaf && port.index == leaf;
  };
  const auto* input = hook_.inputs.data();
  for (const Hook::Stage& stage : hook_.stages) {
    for (std::size_t k = 0; k < interface_.code(stage.use).inputs; ++k) {
      if (is_it(*input++)) return interface_.parameter_type(stage.use, k);
    }
  }
  for (std::size_t k = 0; k < hook_.results.size(); ++k) {
    if (is_it(hook_.results[k].from)) return interface_.input_type(k);
  }
  for (const Hook::Fold& fold : hook_.folds) {
    if (is_it(fold.from)) return interface_.parameter_type(fold.use, 0);
  }
  return interface_.plain_type(hook_.leaves[leaf].layout);
}

CodeType Stages::type_of(const Port& port) {
  if (port.kind == Port::Kind::leaf) return leaf_type(port.index);
  if (port.kind == Port::Kind::given) return given_[port.index];
  return interface_.result_type(hook_.stages[port.index].use, port.output);
}

std::string Stages::expression(const Port& port) const {
  if (port.kind == Port::Kind::leaf) return text("leaf", port.index);
  if (port.kind == Port::Kind::given) return text("given", port.index);
  const Code& function = interface_.code(hook_.stages[port.index].use);
  if (!function.tuple) return text("stage", port.index);
  return text("stage", port.index, '.', function.module.result.type.members[port.output].name);
}

std::string Stages::condition(const Port& port) {
  return port.guard == 0 ? "true" : text("stage", port.guard - 1);
}

std::string Stages::convert(const Port& port, const CodeType& to, std::size_t salt) {
  const CodeType from = type_of(port);
  if (salt == 0 && from.code == to.code) return expression(port);
  const std::string name = text("passed", passed_++);
  body += text("  OSC_PASS(", name, ", ", from.code, ", ", to.code, ", ", unsigned_type(to.size),
               ", ", expression(port), ", ", salt, ")\n");
  return name + ".to";
}

std::string Stages::pass(const Port& port, std::size_t taker, const CodeType& to, bool has_floats) {
  std::vector<std::size_t>& takers = takers_[expression(port)];
  if (takers.empty() || takers.back() != taker) takers.push_back(taker);
  const auto is_computed = [&] {
    if (port.kind == Port::Kind::given) return !interface_.gives_sums();
    if (port.kind == Port::Kind::stage) return true;
    const std::uint16_t slot = hook_.leaves[port.index].slot;
    return slot != Description::none && interface_.slot(slot).is_in_memory == 0;
  };
  constexpr std::size_t most_takers = 64;
  const bool hide = (is_computed() || takers.size() > 1) && has_floats;
  return convert(port, to, hide ? takers.size() + most_takers * number_ : 0);
}

void Stages::add_stage(std::size_t index, std::span<const Port> inputs) {
  const auto [use, selects] = hook_.stages[index];
  std::vector<std::string> arguments;
  arguments.reserve(inputs.size());
  for (const Port& input : inputs) {
    arguments.push_back(pass(input, use, interface_.parameter_type(use, arguments.size()),
                             interface_.code(use).module.effects.floats));
  }
  const std::string result = interface_.return_type(use);
  const std::string call = interface_.invocation(use, join(arguments, ", "));
  const std::string name = text("stage", index);
  if (result == "void") {
    body += text("  ", call, ";\n");
  } else if (selects != 0) {
    body += text("  const bool ", name, " = ", condition(inputs[0]), " && ", call, ";\n");
  } else if (inputs[0].guard != 0) {
    body += text("  struct { ", result, " value; } maybe", index, " = {};\n  if (",
                 condition(inputs[0]), ") maybe", index, ".value = ", call, ";\n  const ", result,
                 ' ', name, " = maybe", index, ".value;\n");
  } else {
    body += text("  const ", result, ' ', name, " = ", call, ";\n");
  }
}

}  // namespace ossicle::graph
