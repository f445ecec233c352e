#include "graph/consumer.hpp"

#include "graph/fields.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

std::string alias(const std::string& type, const std::string& name) {
  return text("typedef ", type, ' ', name, ";\n");
}

std::string each(const char* macro, std::size_t count) {
  std::string code = text("#define ", macro, "(X)");
  for (std::size_t k = 0; k < count; ++k) code += text(" X(", k, ')');
  return code + '\n';
}

class Consumer {
 public:
  Consumer(const KernelSpec& spec, const runtime::Device& device, Interface& interface)
      : spec_(spec), function_(*spec.call->function), device_(device), interface_(interface) {}

  std::string inputs() {
    const auto inputs = spec_.inputs();
    std::string code = each("OSC_EACH_INPUT", inputs.size());
    std::string members;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      code += with_word(input_type(interface_, *spec_.call, inputs[k]), text("osc_input", k));
      members += text(" osc_input", k, " in", k, ';');
    }
    const bool one = inputs.size() == 1;
    code += alias(one ? "osc_input0" : text("struct {", members, " }"), "osc_inputs");
    code += text("#define OSC_INPUT(inputs, k) (inputs)", one ? "" : ".in##k", '\n');

    const std::size_t parameters = function_.signature().inputs.size();
    const CodeType element = parameters > 0 ? interface_.parameter_type(function_, 0)
                                            : input_type(interface_, *spec_.call, inputs[0]);
    code += alias(element.code, "osc_element") + alias(word(element), "osc_word");
    for (std::size_t k = 0; k < parameters; ++k) {
      const Parameter& parameter = function_.on(device_).module.parameters[k];
      code += alias(interface_.spell(function_, parameter.code), text("osc_parameter", k));
      if (k == 1 && spec_.pipeline != nullptr && inputs.size() == 1)
        code += alias(interface_.parameter_type(function_, k).code, "osc_other_element");
    }
    return code;
  }

  std::string outputs() {
    const detail::Signature& signature = function_.signature();
    std::string code = each("OSC_EACH_OUTPUT", signature.results.size());
    if (signature.results.empty()) return code;
    code += alias(interface_.return_type(function_), "osc_result");
    code += "#define OSC_OUTPUT(result, k) (result) OSC_MEMBER##k\n";
    const std::vector<Member>& members = function_.on(device_).module.result.type.members;
    for (std::size_t k = 0; k < signature.results.size(); ++k) {
      code += with_word(interface_.result_type(function_, k), text("osc_output", k));
      code +=
          text("#define OSC_MEMBER", k, ' ', signature.tuple ? '.' + members[k].name : "", '\n');
    }
    return code;
  }

  std::string functions() {
    const Call& call = *spec_.call;
    std::span<const Extra> extras(call.extras.data(), call.extras.size());
    const bool may_repeat = function_.on(device_).explainer != nullptr && function_.is_pure();
    std::string code = text("#define OSC_CHECKS_QUIETLY ", may_repeat ? 1 : 0, '\n');
    if (call.second) {
      const std::size_t count = call.second->extra_parameters().size();
      code += alias(interface_.return_type(*call.second), "osc_second_result");
      code += function(*call.second, extras.first(count), "osc_second", spec_.own_record() + 1);
      extras = extras.subspan(count);
    }
    if (spec_.burst > 0) return code + burst(extras);
    if (!function_.signature().inputs.empty())
      code += function(function_, extras, "osc_function", spec_.own_record());
    return code;
  }

  std::string values() {
    std::string code = text("#define OSC_HAS_START ", spec_.start != nullptr, '\n');
    if (spec_.start != nullptr) {
      const Function& folding = spec_.call->second ? *spec_.call->second : function_;
      code += text("#define osc_start ",
                   interface_.extra(folding, 0, *spec_.start, "osc_start_value"), '\n');
    }
    for (std::size_t k = 0; k < spec_.fills.size(); ++k) {
      code += text("#define osc_fill", k, ' ',
                   interface_.extra(function_, k, spec_.fills[k], text("osc_fill_value", k)), '\n');
    }
    return code;
  }

 private:
  std::string word(const CodeType& type) const {
    return pack_word(*type.type, spec_.pack, device_);
  }

  std::string with_word(const CodeType& type, const std::string& name) const {
    return alias(type.code, name) + alias(word(type), name + "_word");
  }

  std::string function(const Function& called, std::span<const Extra> extras,
                       const std::string& name, std::size_t record) {
    // An array of windows is one argument.
    const std::size_t joined = std::max<std::size_t>(count_fields(called.common()), 1) - 1;
    std::vector<std::string> inputs(called.signature().inputs.size() - joined);
    for (std::size_t k = 0; k < inputs.size(); ++k) inputs[k] = text("osc_argument", k);
    const std::string list = join(inputs, ", ");
    return text("#define ", name, '(', list, ") ",
                interface_.invocation(called, extras, name + "_extra", list, record), '\n');
  }

  std::string burst(std::span<const Extra> extras) {
    const std::size_t count = extras.size() / spec_.burst;
    std::string code = each("OSC_EACH_FRAME", spec_.burst);
    for (std::size_t k = 0; k < spec_.burst; ++k) {
      code += function(function_, extras.subspan(k * count, count), text("osc_function", k),
                       spec_.own_record());
    }
    return code;
  }

  const KernelSpec& spec_;
  const Function& function_;
  const runtime::Device& device_;
  Interface& interface_;
};

}  // namespace

std::string declare_consumer(const KernelSpec& spec, const runtime::Device& device,
                             Interface& interface) {
  Consumer consumer(spec, device, interface);
  // One at a time, since they add kernel parameters in this order.
  std::string code = consumer.inputs();
  code += consumer.outputs();
  code += consumer.functions();
  return code + consumer.values();
}

CodeType input_type(Interface& interface, const Call& call, const Pipeline::Result& input) {
  return input.parameter ? interface.parameter_type(*call.function, *input.parameter)
                         : interface.plain_type(*input.type);
}

std::string pack_word(const Type& type, std::size_t pack, const runtime::Device& device) {
  const std::size_t bytes = type.size * pack;
  if (!device.wants_gpu_shapes() && bytes % 32 == 0) return "uint8";
  return bytes % 16 == 0 ? "uint4" : bytes % 8 == 0 ? "uint2" : unsigned_type(bytes);
}

}  // namespace ossicle::graph
