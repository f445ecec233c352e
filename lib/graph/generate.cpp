#include "graph/generate.hpp"

#include <map>

#include "embedded/checks_cl.hpp"
#include "embedded/hooks_cl.hpp"
#include "embedded/work_item_cl.hpp"
#include "graph/consumer.hpp"
#include "graph/premises.hpp"
#include "graph/private_memory.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using Port = Pipeline::Port;

/// Writes the hooks. For a Zip of two floats that feeds a Reduce, the heart of them is
///
///   void osc_compute(OSC_PARAMETERS, ..., float leaf0, float leaf1, osc_inputs* result) {
///     const float stage0 = osc_f0_multiply(leaf0, leaf1);
///     OSC_PASS(passed0, float, float, uint, stage0, 1)
///     OSC_INPUT(*result, 0) = passed0.to;
///   }
class Hooks {
 public:
  Hooks(const KernelSpec& spec, const runtime::Device& device, Interface& interface)
      : spec_(spec), pipeline_(*spec.pipeline), device_(device), interface_(interface) {
    for (std::uint32_t k = 0; k < pipeline_.leaves().size(); ++k) add_leaf(k);
    for (std::size_t k = 0; k < pipeline_.sinks().size(); ++k) add_sink(k);
    for (std::uint32_t k = 0; k < pipeline_.stages().size(); ++k) add_stage(k);
    for (std::size_t k = 0; k < pipeline_.sinks().size(); ++k) {
      body_ += text("  *sink", k, " = ", expression(pipeline_.sinks()[k].from), ";\n");
    }
    for (std::size_t k = 0; k < pipeline_.results().size(); ++k) {
      const Pipeline::Result& result = pipeline_.results()[k];
      const std::string value =
          pass(result.from, *spec.call, input_type(interface, *spec.call, result));
      body_ += text("  OSC_INPUT(*result, ", k, ") = ", value, ";\n");
    }
  }

  std::string code() const {
    const bool result = !pipeline_.results().empty();
    const bool is_chain = pipeline_.stages().size() > 1;
    std::string code = text("#define OSC_OFFSETS (0", offsets_, ")\n");
    code += text("#define OSC_PREFETCH_INPUTS(i, ahead)", prefetches_, "\n\n");
    if (is_quiet()) code += "#undef OSC_QUIET\n#define OSC_QUIET quiet\n";
    code += text(is_quiet() ? "OSC_INLINE " : "",
                 "void osc_compute(OSC_PARAMETERS, ulong i, uint* quiet", compute_parameters_,
                 result ? ", osc_inputs* result" : "", ") {\n", body_, "}\n\n");
    if (is_quiet()) code += "#undef OSC_QUIET\n#define OSC_QUIET 0\n\n";
    const std::string one = text(
        "(OSC_PARAMETERS, ulong i) {\n", result ? "  osc_inputs result;\n" : "", one_.before,
        "  osc_compute(OSC_ARGUMENTS, i, 0", one_.arguments, result ? ", &result" : "", ");\n");
    if (is_quiet()) code += text("void osc_explain", one, "}\n\n");
    code += text(result ? "osc_inputs" : "void", " osc_load_one", one, one_.after,
                 result ? "  return result;\n" : "", "}\n\n");
    code += text("void osc_load_many(OSC_PARAMETERS, ulong i, ", result ? "osc_inputs" : "void",
                 "* results) {\n", is_chain ? "  OSC_PREFETCH_INPUTS(i, OSC_AHEAD_IN_CHAIN)\n" : "",
                 is_quiet() ? "  uint failed = 0;\n" : "", pack_.before,
                 has_positions_ ? "  OSC_FOR_POSITIONS(" : "  OSC_FOR_PACK(k) (",
                 "osc_compute(OSC_ARGUMENTS, i + k, ", is_quiet() ? "&failed" : "0",
                 pack_.arguments, result ? ", results + k" : "", "));\n",
                 is_quiet() ? "  OSC_EXPLAIN_PACK(failed, i)\n" : "", pack_.after, "}\n");
    return code;
  }

 private:
  /// The statements around a call of osc_compute.
  struct Loader {
    std::string before;
    std::string arguments;
    std::string after;
  };

  /// Whether the stages only say that a check has failed, and run again to say which.
  bool is_quiet() const {
    const auto& stages = pipeline_.stages();
    return std::ranges::all_of(stages,
                               [](const auto& stage) { return stage.call->function->is_pure(); }) &&
           std::ranges::any_of(stages, [&](const auto& stage) {
             return stage.call->function->on(device_).explainer != nullptr;
           });
  }

  /// A leaf has the type of the first parameter that takes it.
  CodeType leaf_type(const Port& leaf) {
    for (const Pipeline::Stage& stage : pipeline_.stages()) {
      const auto use = std::ranges::find(stage.inputs, leaf);
      if (use != stage.inputs.end())
        return interface_.parameter_type(*stage.call->function, use - stage.inputs.begin());
    }
    return input_type(interface_, *spec_.call,
                      *std::ranges::find(pipeline_.results(), leaf, &Pipeline::Result::from));
  }

  CodeType type_of(const Port& port) {
    return port.is_stage
               ? interface_.result_type(*pipeline_.stages()[port.index].call->function, port.output)
               : leaf_type(port);
  }

  std::string expression(const Port& port) const {
    if (!port.is_stage) return text("leaf", port.index);
    const Function& function = *pipeline_.stages()[port.index].call->function;
    if (!function.signature().tuple) return text("stage", port.index);
    return text("stage", port.index, '.',
                function.on(device_).module.result.type.members[port.output].name);
  }

  std::string word_for(const Type& type) const { return pack_word(type, spec_.pack, device_); }

  void add_leaf(std::uint32_t k) {
    const CodeType type = leaf_type({false, k, 0});
    const std::string name = text("osc_leaf", k);
    compute_parameters_ += text(", ", type.code, " leaf", k);
    if (pipeline_.leaves()[k].value != nullptr) {
      const std::string from = text("OSC_AT(", type.code, ", ", name, ')');
      interface_.buffer(name);
      one_.arguments += text(", ", from, "[i]");
      prefetches_ += text(" OSC_PREFETCH_PACK(", from, " + (i), ahead)");
      // A CPU's compiler widens the loads itself, and large elements would not fit the registers.
      if (!device_.wants_gpu_shapes() || type.type->size * spec_.pack > 64) {
        pack_.arguments += text(", ", from, "[i + k]");
        return;
      }
      offsets_ += text(" | ", name, "_offset");
      pack_.before += text("  OSC_READ_PACK(pack", k, ", ", type.code, ", ", word_for(*type.type),
                           ", ", from, " + i)\n");
      pack_.arguments += text(", pack", k, ".item[k]");
    } else if (pipeline_.shape().rank == 1) {
      one_.arguments += ", osc_first + i";
      pack_.arguments += ", osc_first + i + k";
    } else {
      interface_.number("osc_rows");
      interface_.number("osc_columns");
      for (Loader* loader : {&one_, &pack_}) {
        loader->before += "  OSC_LOCATE(i)\n";
        loader->arguments += text(", (", type.code, "){column, row, plane}");
      }
      has_positions_ = true;
    }
  }

  void add_sink(std::size_t k) {
    const CodeType type = type_of(pipeline_.sinks()[k].from);
    const std::string name = text("sink", k);
    const std::string to = text("OSC_AT(", type.code, ", osc_", name, ')');
    interface_.buffer("osc_" + name);
    offsets_ += text(" | osc_", name, "_offset");
    compute_parameters_ += text(", ", type.code, "* ", name);
    one_.before += text("  ", type.code, ' ', name, ";\n");
    one_.arguments += ", &" + name;
    one_.after += text("  ", to, "[i] = ", name, ";\n");
    const std::string pack = text(name, ", ", type.code, ", ", word_for(*type.type));
    pack_.before += text("  OSC_DECLARE_PACK(", pack, ")\n");
    pack_.arguments += text(", ", name, ".item + k");
    pack_.after += text("  OSC_WRITE_PACK(", pack, ", ", to, " + i)\n");
  }

  /// Hands a value to a function. Where the compiler could otherwise round differently than in a
  /// kernel of the function's own, the value is hidden from it: that is where it comes from another
  /// function, or another function has seen it too.
  std::string pass(const Port& port, const Call& call, const CodeType& to) {
    const CodeType from = type_of(port);
    std::vector<const Call*>& users = users_[expression(port)];
    if (users.empty() || users.back() != &call) users.push_back(&call);
    // A kernel may have arithmetic of its own.
    const bool floats = call.function->on(device_).module.effects.floats ||
                        (&call == spec_.call && spec_.is_consumer() && has_floats(*to.type));
    const bool hide = (port.is_stage || users.size() > 1) && floats;
    if (!hide && from.code == to.code) return expression(port);
    const std::string name = text("passed", passed_++);
    body_ += text("  OSC_PASS(", name, ", ", from.code, ", ", to.code, ", ",
                  unsigned_type(to.type->size), ", ", expression(port), ", ",
                  hide ? users.size() : 0, ")\n");
    return name + ".to";
  }

  void add_stage(std::uint32_t k) {
    const Pipeline::Stage& stage = pipeline_.stages()[k];
    const Call& call = *stage.call;
    std::vector<std::string> arguments;
    arguments.reserve(stage.inputs.size());
    for (std::size_t p = 0; p < stage.inputs.size(); ++p)
      arguments.push_back(
          pass(stage.inputs[p], call, interface_.parameter_type(*call.function, p)));
    const std::string result = interface_.return_type(*call.function);
    body_ += text("  ", result == "void" ? "" : text("const ", result, " stage", k, " = "),
                  interface_.invocation(*call.function, {call.extras.data(), call.extras.size()},
                                        text("osc_stage", k), join(arguments, ", "), k),
                  ";\n");
  }

  const KernelSpec& spec_;
  const Pipeline& pipeline_;
  const runtime::Device& device_;
  Interface& interface_;
  std::string compute_parameters_;
  std::string body_;
  std::string offsets_;
  std::string prefetches_;
  Loader one_;
  Loader pack_;
  std::map<std::string, std::vector<const Call*>> users_;
  int passed_ = 0;
  bool has_positions_ = false;
};

std::string declare_given(const Call& call, const runtime::Device& device, Interface& interface) {
  std::string code = interface.spell(*call.function, "");  // adds the module
  for (std::size_t k = 0; k < call.extras.size(); ++k) {
    code += text("#define OSC_GIVEN_BYTES", k, " osc_given", k, "_bytes\n");
    code += text("#define OSC_GIVEN", k, ' ',
                 interface.extra(*call.function, k, call.extras[k], text("osc_given", k)), '\n');
  }
  if (!call.function->on(device).module.checks) return code;
  return text(code, "#define OSC_GIVEN_CHANNEL ", interface.channel(*call.function, 0), '\n');
}

}  // namespace

runtime::KernelSource generate(const KernelSpec& spec, const runtime::Device& device) {
  Interface interface(device);
  for (const char* name : {"osc_first", "osc_count", "osc_zero", "osc_stream"})
    interface.number(name);
  const std::string hooks = spec.pipeline != nullptr ? Hooks(spec, device, interface).code() : "";
  const Function& function = *spec.call->function;
  const bool hand_written = function.common().kernel.has_value();
  const std::string consumer = hand_written         ? declare_given(*spec.call, device, interface)
                               : spec.is_consumer() ? declare_consumer(spec, device, interface)
                                                    : "";
  interface.close();
  interface.check_size(function);

  std::string program =
      device.traits().doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "";
  // The users' code comes before any macro of ours, up to a hand-written kernel.
  const std::string_view modules = interface.modules();
  const std::size_t mark = std::min(modules.find(rewriter::interface_mark), modules.size());
  program += text(embedded::work_item_cl, interface.has_checks() ? embedded::checks_cl : "",
                  modules.substr(0, mark), "\n#line 1 \"ossicle\"\n");
  const auto define = [&](const char* name, std::size_t value) {
    program += text("#define ", name, ' ', value, '\n');
  };
  define("OSC_GPU", device.wants_gpu_shapes() ? 1 : 0);
  define("OSC_PTX", device.traits().inline_ptx ? 1 : 0);
  define("OSC_PACK", spec.pack);
  for (const Define& given : spec.defines) define(given.name, given.value);
  if (interface.has_checks()) {
    for (std::size_t k = 0; const std::uint8_t groups : premises_held(spec, device))
      define(text("OSC_PREMISES", k++).c_str(), groups);
  }
  program += text('\n', embedded::hooks_cl, '\n', interface.declarations(), consumer,
                  spec.glue != nullptr ? *spec.glue : "", '\n', hooks);
  for (const std::string_view* part : spec.file->texts) {
    if (part != nullptr) program += text('\n', *part);
  }
  program += modules.substr(mark);
  const Function* second = spec.call->second.get();
  std::string options = function.options();
  if (second != nullptr) {
    for (const std::string& option : split(second->options(), " ")) {
      if (std::ranges::count(split(options, " "), option) == 0) options += ' ' + option;
    }
  }
  const std::string name = text(spec.file->name, hand_written ? function.common().entry : "");
  return {program, options, name, function.description(), private_bytes(spec, device)};
}

}  // namespace ossicle::graph
