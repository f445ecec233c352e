#include "codegen/consumer.hpp"

#include "codegen/operands.hpp"
#include "function/fields.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

std::string with_word(Interface& interface, const CodeType& type, const std::string& name) {
  return alias(type.code, name) + alias(interface.pack_word(type), name + "_word");
}

std::string inputs(const Description& kernel, Interface& interface) {
  const std::size_t count = kernel.load.results.size();
  std::string code = each("OSC_EACH_INPUT", count);
  std::string members;
  for (std::size_t k = 0; k < count; ++k) {
    code += with_word(interface, interface.input_type(k), text("osc_input", k));
    members += text(" osc_input", k, " in", k, ';');
    code += text("#define OSC_LEAF_OF", k, " osc_leaf", kernel.load.results[k].from.index, '\n');
  }
  code += alias(count == 1 ? "osc_input0" : text("struct {", members, " }"), "osc_inputs");
  code += text("#define OSC_INPUT(inputs, k) (inputs)", count == 1 ? "" : ".in##k", '\n');

  const Code& function = interface.code(0);
  const CodeType element =
      function.inputs > 0 ? interface.parameter_type(0, 0) : interface.input_type(0);
  code += alias(element.code, "osc_element") + alias(interface.pack_word(element), "osc_word");
  for (std::size_t k = 0; k < function.inputs; ++k) {
    code += alias(interface.spell(0, function.module.parameters[k].code), text("osc_parameter", k));
    if (k == 1 && kernel.head.has_load && count == 1)
      code += alias(interface.parameter_type(0, k).code, "osc_other_element");
  }
  return code;
}

std::string outputs(Interface& interface) {
  const Code& function = interface.code(0);
  std::string code = each("OSC_EACH_OUTPUT", function.results);
  if (function.results == 0) return code;
  code += alias(interface.return_type(0), "osc_result");
  code += "#define OSC_OUTPUT(result, k) (result) OSC_MEMBER##k\n";
  const std::vector<Member>& members = function.module.result.type.members;
  for (std::size_t k = 0; k < function.results; ++k) {
    code += with_word(interface, interface.result_type(0, k), text("osc_output", k));
    code += text("#define OSC_MEMBER", k, ' ', function.tuple ? '.' + members[k].name : "", '\n');
  }
  return code;
}

std::string function(Interface& interface, std::size_t use, const std::string& name) {
  const Code& called = interface.code(use);
  // An array of windows is one argument.
  const std::size_t joined = std::max<std::size_t>(count_fields(called.module), 1) - 1;
  std::vector<std::string> inputs(called.inputs - joined);
  for (std::size_t k = 0; k < inputs.size(); ++k) inputs[k] = text("osc_argument", k);
  const std::string list = join(inputs, ", ");
  return text("#define ", name, '(', list, ") ", interface.invocation(use, list), '\n');
}

}  // namespace

std::string declare_own_functions(const Description& kernel, Interface& interface) {
  const Description::Head& head = kernel.head;
  const Code& first = interface.code(0);
  std::string code = inputs(kernel, interface);
  code += outputs(interface);
  code += text("#define OSC_CHECKS_QUIETLY ", first.module.checks && first.is_pure(), '\n');
  if (first.inputs > 0) {
    code += text("#define OSC_FUNCTIONS ", head.own_uses, '\n',
                 each("OSC_EACH_FUNCTION", head.own_uses), "#define osc_function osc_function0\n");
    for (std::size_t k = 0; k < head.own_uses; ++k) {
      code += function(interface, k, text("osc_function", k));
    }
  }
  if (head.has_second) {
    code += alias(interface.return_type(head.own_uses), "osc_second_result");
    code += function(interface, head.own_uses, "osc_second");
  }
  code += text("#define OSC_HAS_START ", head.has_start, '\n');
  if (head.has_start) {
    code += text("#define osc_start ",
                 interface.argument(stems::start, head.has_second ? head.own_uses : 0, 0), '\n');
  }
  for (std::size_t k = 0; head.has_fills && k < first.inputs; ++k) {
    code += text("#define osc_fill", k, ' ', interface.argument(stems::fill, 0, k), '\n');
  }
  return code;
}

std::string declare_folds(const Description& kernel, Interface& interface) {
  const Description::Hook& hook = kernel.folding();
  std::string code = each("OSC_EACH_FOLD", hook.folds.size());
  std::string members, accessors;
  for (std::size_t k = 0; k < hook.folds.size(); ++k) {
    const Description::Hook::Fold& fold = hook.folds[k];
    const bool is_guarded = fold.from.guard != 0 || fold.flags != Description::none;
    code += alias(interface.parameter_type(fold.use, 0).code, text("osc_folded", k));
    code += function(interface, fold.use, text("osc_fold", k));
    code += text("#define OSC_GUARDED", k, ' ', is_guarded, "\n#define OSC_COMMUTES", k, ' ',
                 fold.commutative, "\n#define OSC_FROM_START", k, "(total, exists) ");
    const std::string start = fold.has_start ? interface.argument(stems::start, fold.use, 0) : "";
    code += fold.has_start ? text("(exists) ? osc_fold", k, '(', start, ", total) : ", start, '\n')
                           : "total\n";
    const OperandCode operands = operand_code(kernel, k);
    members += text(operands.members, " uint has", k, is_guarded ? "[OSC_PACK];" : "[1];");
    accessors += operands.accessors;
  }
  return text(code, "typedef struct {", members, " } osc_operands;\n", accessors);
}

std::string declare_chain(const Description& kernel, Interface& interface) {
  std::string code;
  for (std::size_t k = 0; k < kernel.slots.size(); ++k) {
    code += alias(interface.slot_type(k).code, text("osc_slot", k));
  }
  for (std::size_t j = 0; j < kernel.joints.size(); ++j) {
    const auto [use, constants] = kernel.joints[j];
    const std::string name = text("osc_joint", j);
    const Code& called = interface.code(use);
    code += function(interface, use, name) + alias(interface.return_type(use), name + "_result");
    for (std::size_t k = 0; k < called.inputs; ++k) {
      code += alias(interface.spell(use, called.module.parameters[k].code),
                    text(name, "_parameter", k));
      if (k >= constants) continue;
      code += text("#define ", name, "_constant", k, ' ', interface.argument(stems::fill, use, k),
                   '\n');
    }
  }
  return code;
}

std::string declare_given(Interface& interface) {
  const Module& module = interface.code(0).module;
  std::string code = interface.spell(0, "");  // adds the module
  for (std::size_t k = 0; k < module.parameters.size(); ++k) {
    code += text("#define OSC_GIVEN_BYTES", k, ' ', Interface::bytes_behind(0, k), '\n');
    code += text("#define OSC_GIVEN", k, ' ', interface.argument(stems::extra, 0, k), '\n');
  }
  return module.checks ? text(code, "#define OSC_GIVEN_CHANNEL ", interface.channel(0), '\n')
                       : code;
}

}  // namespace ossicle::graph
