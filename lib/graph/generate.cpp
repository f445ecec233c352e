#include "graph/generate.hpp"

#include <map>

#include "embedded/hooks_cl.hpp"
#include "embedded/work_item_cl.hpp"
#include "graph/interface.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using Port = Pipeline::Port;

/// Writes the hooks. For a Zip of two floats that feeds a Reduce, the heart of them is
///
///   void osc_compute(OSC_PARAMETERS, ulong i, float leaf0, float leaf1, osc_element* result) {
///     const float stage0 = osc_f0_multiply(leaf0, leaf1);
///     OSC_PASS(passed0, float, float, uint, stage0, 1)
///     *result = passed0.to;
///   }
class Hooks {
 public:
  Hooks(const KernelSpec& spec, const runtime::Device& device)
      : spec_(spec), pipeline_(*spec.pipeline), device_(device), interface_(device) {
    for (const char* name : {"osc_first", "osc_count", "osc_zero", "osc_stream"})
      interface_.number(name);
    for (std::uint32_t k = 0; k < pipeline_.leaves().size(); ++k) add_leaf(k);
    for (std::size_t k = 0; k < pipeline_.sinks().size(); ++k) add_sink(k);
    for (std::uint32_t k = 0; k < pipeline_.stages().size(); ++k) add_stage(k);
    for (std::size_t k = 0; k < pipeline_.sinks().size(); ++k) {
      body_ += text("  *sink", k, " = ", expression(pipeline_.sinks()[k].from), ";\n");
    }
    if (pipeline_.result()) add_consumer();
    interface_.close();
  }

  const Interface& interface() const { return interface_; }

  std::string code() const {
    const bool result = pipeline_.result().has_value();
    std::string code =
        text(interface_.declarations(), consumer_, "#define OSC_OFFSETS (0", offsets_, ")\n\n");
    code += text("void osc_compute(OSC_PARAMETERS, ulong i", compute_parameters_,
                 result ? ", osc_element* result" : "", ") {\n", body_, "}\n\n");
    code += text(result ? "osc_element" : "void", " osc_load_one(OSC_PARAMETERS, ulong i) {\n",
                 result ? "  osc_element result;\n" : "", one_.before,
                 "  osc_compute(OSC_ARGUMENTS, i", one_.arguments, result ? ", &result" : "",
                 ");\n", one_.after, result ? "  return result;\n" : "", "}\n\n");
    code += text("void osc_load_many(OSC_PARAMETERS, ulong i, ", result ? "osc_element" : "void",
                 "* results) {\n", pack_.before,
                 has_positions_ ? "  OSC_FOR_POSITIONS(" : "  OSC_FOR_PACK(k) (",
                 "osc_compute(OSC_ARGUMENTS, i + k", pack_.arguments, result ? ", results + k" : "",
                 "));\n", pack_.after, "}\n");
    return code;
  }

 private:
  /// The statements around a call of osc_compute.
  struct Loader {
    std::string before;
    std::string arguments;
    std::string after;
  };

  /// A leaf has the type of the first parameter that takes it.
  CodeType leaf_type(const Port& leaf) {
    for (const Pipeline::Stage& stage : pipeline_.stages()) {
      const auto use = std::ranges::find(stage.inputs, leaf);
      if (use != stage.inputs.end())
        return interface_.parameter_type(*stage.call, use - stage.inputs.begin());
    }
    return interface_.parameter_type(*spec_.call, 0);
  }

  CodeType type_of(const Port& port) {
    return port.is_stage ? interface_.result_type(*pipeline_.stages()[port.index].call, port.output)
                         : leaf_type(port);
  }

  std::string expression(const Port& port) const {
    if (!port.is_stage) return text("leaf", port.index);
    const Function& function = *pipeline_.stages()[port.index].call->function;
    if (!function.signature().tuple) return text("stage", port.index);
    return text("stage", port.index, '.',
                function.on(device_).module.result.type.members[port.output].name);
  }

  /// The widest type that a pack's bytes can be moved as.
  std::string word_for(const Type& type) const {
    const std::size_t bytes = type.size * spec_.pack;
    if (!device_.wants_gpu_shapes() && bytes % 32 == 0) return "uint8";
    return bytes % 16 == 0 ? "uint4" : bytes % 8 == 0 ? "uint2" : unsigned_type(bytes);
  }

  void add_leaf(std::uint32_t k) {
    const CodeType type = leaf_type({false, k, 0});
    const std::string name = text("osc_leaf", k);
    compute_parameters_ += text(", ", type.code, " leaf", k);
    if (pipeline_.leaves()[k].value != nullptr) {
      const std::string from = text("OSC_AT(", type.code, ", ", name, ')');
      interface_.buffer(name);
      one_.arguments += text(", ", from, "[i]");
      // A CPU's compiler widens the loads itself, and large elements would not fit the registers.
      if (!device_.wants_gpu_shapes() || type.type->size * spec_.pack > 64) {
        if (pipeline_.stages().size() > 1)
          pack_.before += text("  OSC_PREFETCH_PACK(", from, " + i)\n");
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
  std::string pass(const Port& port, const Call& call, std::size_t parameter) {
    const CodeType from = type_of(port);
    const CodeType to = interface_.parameter_type(call, parameter);
    std::vector<const Call*>& users = users_[expression(port)];
    if (users.empty() || users.back() != &call) users.push_back(&call);
    const bool hide =
        (port.is_stage || users.size() > 1) && call.function->on(device_).module.effects.floats;
    if (!hide && from.code == to.code) return expression(port);
    const std::string name = text("passed", passed_++);
    body_ += text("  OSC_PASS(", name, ", ", from.code, ", ", to.code, ", ",
                  unsigned_type(to.type->size), ", ", expression(port), ", ",
                  hide ? users.size() : 0, ")\n");
    return name + ".to";
  }

  void add_stage(std::uint32_t k) {
    const Pipeline::Stage& stage = pipeline_.stages()[k];
    std::vector<std::string> arguments;
    for (std::size_t p = 0; p < stage.inputs.size(); ++p)
      arguments.push_back(pass(stage.inputs[p], *stage.call, p));
    const std::string result = interface_.return_type(*stage.call);
    body_ += text("  ", result == "void" ? "" : text("const ", result, " stage", k, " = "),
                  interface_.invocation(*stage.call, text("osc_stage", k), join(arguments, ", ")),
                  ";\n");
  }

  void add_consumer() {
    const Call& call = *spec_.call;
    const std::string result = pass(*pipeline_.result(), call, 0);
    body_ += text("  *result = ", result, ";\n");
    consumer_ = text("typedef ", interface_.parameter_type(call, 0).code, " osc_element;\n",
                     "#define osc_function(osc_a, osc_b) ",
                     interface_.invocation(call, "osc_own", "osc_a, osc_b"), '\n');
    consumer_ +=
        text("typedef ", word_for(*interface_.parameter_type(call, 0).type), " osc_word;\n");
    consumer_ += text("#define OSC_HAS_START ", spec_.start != nullptr, '\n');
    if (spec_.start != nullptr) {
      consumer_ += text("#define osc_start ",
                        interface_.extra(call, 0, *spec_.start, "osc_start_value"), '\n');
    }
  }

  const KernelSpec& spec_;
  const Pipeline& pipeline_;
  const runtime::Device& device_;
  Interface interface_;
  std::string compute_parameters_;
  std::string body_;
  std::string consumer_;
  std::string offsets_;
  Loader one_;
  Loader pack_;
  std::map<std::string, std::vector<const Call*>> users_;
  int passed_ = 0;
  bool has_positions_ = false;
};

}  // namespace

runtime::KernelSource generate(const KernelSpec& spec, const runtime::Device& device) {
  const Hooks hooks(spec, device);
  const Function& function = *spec.call->function;
  hooks.interface().check_size(function);

  std::string program =
      device.traits().doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "";
  // The users' code comes before any macro of ours.
  program += text(embedded::work_item_cl, hooks.interface().modules(), "\n#line 1 \"ossicle\"\n");
  const auto define = [&](const char* name, std::size_t value) {
    program += text("#define ", name, ' ', value, '\n');
  };
  define("OSC_GPU", device.wants_gpu_shapes() ? 1 : 0);
  define("OSC_PTX", device.traits().inline_ptx ? 1 : 0);
  define("OSC_PACK", spec.pack);
  for (const Define& given : spec.defines) define(given.name, given.value);
  program += text('\n', embedded::hooks_cl, '\n', hooks.code());
  for (const std::string_view* part : spec.file->texts) {
    if (part != nullptr) program += text('\n', *part);
  }
  return {program, function.options(), spec.file->name, function.description()};
}

}  // namespace ossicle::graph
