#include "codegen/generate.hpp"

#include <bit>

#include "codegen/consumer.hpp"
#include "codegen/hooks.hpp"
#include "codegen/maths.hpp"
#include "codegen/private_memory.hpp"
#include "embedded/checks_cl.hpp"
#include "embedded/hooks_cl.hpp"
#include "embedded/maps_cl.hpp"
#include "embedded/work_item_cl.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

// See `rewriter::mark_padding`.
constexpr const char* covered_padding =
    "#define OSC_PADDED union {\n#define OSC_PADDING(word, array) word array; };\n";
constexpr const char* plain_padding = "#define OSC_PADDED\n#define OSC_PADDING(word, array)\n";

/// The vectors that a CPU takes at a time in a loop over a pack. If those were more than the pack,
/// the loop would run without any. Packs are short where a fold keeps its order, or follows a Scan.
std::size_t interleave(const Description& kernel, const Description::Hook& folding) {
  constexpr std::size_t vector_bytes = 32, most = 4;
  std::size_t widest = 4;
  for (const Description::Hook::Leaf& leaf : folding.leaves) {
    widest = std::max<std::size_t>(widest, leaf.layout.alignment);
  }
  return std::clamp<std::size_t>(kernel.head.pack * widest / vector_bytes, 1, most);
}

/// The elements of such a vector, if it has 64 bytes.
std::size_t width(const Description& kernel, const Description::Hook& folding) {
  std::size_t narrowest = 4;
  for (const Description::Hook::Leaf& leaf : folding.leaves) {
    narrowest = std::min<std::size_t>(narrowest, leaf.layout.alignment);
  }
  return std::bit_floor(std::min<std::size_t>(kernel.head.pack, 64 / narrowest));
}

std::string macros(const Description& kernel, const Description::Hook& folding) {
  std::string code;
  const auto define = [&](const char* name, std::size_t value) {
    code += text("#define ", name, ' ', value, '\n');
  };
  define("OSC_GPU", kernel.head.gpu ? 1 : 0);
  define("OSC_PTX", kernel.head.ptx ? 1 : 0);
  define("OSC_THREADS", kernel.head.threads ? 1 : 0);
  define("OSC_PACK", kernel.head.pack);
  define("OSC_VECTOR_WIDTH", width(kernel, folding));
  define("OSC_INTERLEAVE", interleave(kernel, folding));
  define("OSC_FOLDS", folding.folds.size());
  define("OSC_FOLDS_ORDERED",
         std::ranges::all_of(folding.folds, &Description::Hook::Fold::commutative) ? 0 : 1);
  for (const Define& given : kernel.defines) define(given.name, given.value);
  return code;
}

std::string options_of(const Description& kernel) {
  std::string options = kernel.head.lead->options;
  if (kernel.head.ptx && kernel.head.most_registers > 0) {
    options += text(" -cl-nv-maxrregcount=", int{kernel.head.most_registers});
  }
  if (!kernel.head.has_second) return options;
  for (const std::string& option : split(kernel.uses[kernel.head.own_uses].code->options, " ")) {
    if (std::ranges::count(split(options, " "), option) == 0) options += ' ' + option;
  }
  return options;
}

}  // namespace

Generated generate(const Description& kernel) {
  const Description::Head& head = kernel.head;
  const Description::Hook& folding = kernel.folding();
  const bool hand_written = head.lead->module.kernel.has_value();
  Interface interface(kernel);
  std::string names = hand_written        ? declare_given(interface)
                      : head.own_uses > 0 ? declare_own_functions(kernel, interface)
                                          : declare_chain(kernel, interface);
  std::string begin = scalar_statements(kernel, interface);
  if (!folding.folds.empty()) {
    names += declare_folds(kernel, interface);
    interface.add_variable("struct osc_folding*", "osc_folding");
    begin += " OSC_BEGIN_FOLDS";
  }
  std::string hooks;
  if (head.file->spot != nullptr) {
    hooks = *head.file->spot;
    interface.add_variable("osc_spot", "osc_here");
    begin += " osc_spot osc_here = {};";
  }
  if (!folding.folds.empty()) hooks += "OSC_DECLARE_FOLDING\n";
  if (head.has_load) hooks += load_hook(kernel, interface);
  if (head.has_store) hooks += store_hook(kernel, interface);
  for (std::size_t k = 0; k < kernel.steps.size(); ++k) hooks += step_hook(kernel, k, interface);
  if (hooks.find("osc_walk") != std::string::npos) hooks.insert(0, embedded::maps_cl);

  const bool has_checks = std::ranges::any_of(
      kernel.uses, [](const Description::Use& use) { return use.code->module.checks.has_value(); });
  // The users' code comes before any macro of ours, up to a hand-written kernel.
  const std::string_view modules = interface.modules();
  const std::size_t mark = std::min(modules.find(rewriter::interface_mark), modules.size());
  std::string program = text(
      head.doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "",
      head.gpu ? covered_padding : plain_padding, embedded::work_item_cl,
      has_checks ? embedded::checks_cl : "", maths_for(modules, head.gpu), modules.substr(0, mark),
      "\n#line 1 \"ossicle\"\n", macros(kernel, folding), '\n', embedded::hooks_cl, '\n',
      interface.declarations(begin), names, head.glue != nullptr ? *head.glue : "", '\n', hooks);
  for (const std::string_view* part : head.file->texts) {
    if (part != nullptr) program += text('\n', *part);
  }
  program += modules.substr(mark);
  return {{program, options_of(kernel),
           text(head.file->name, hand_written ? head.lead->module.entry : ""),
           head.lead->description, private_bytes(kernel)},
          interface.argument_bytes()};
}

}  // namespace ossicle::graph
