#include "codegen/hooks.hpp"

#include <bit>

#include "codegen/maps.hpp"
#include "codegen/operands.hpp"
#include "codegen/stages.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using Hook = Description::Hook;
using Port = Description::Port;

/// What tells one hook's text from another's.
struct Side {
  enum class Kind : std::uint8_t { load, store, step };

  Kind kind;
  const stems::OfHook& stems;
  std::string verb;
  std::string element;
  std::string offsets;
  std::size_t number = 0;
};

/// Writes a function for one element, and two around it that move its leaves and sinks: one for a
/// single element, and one for a pack.
class HookWriter {
 public:
  HookWriter(const Description& kernel, const Hook& hook, const Side& side, Interface& interface,
             const std::vector<CodeType>& given)
      : kernel_(kernel),
        hook_(hook),
        side_(side),
        interface_(interface),
        stages_(hook, interface, given, side.number) {
    for (std::size_t k = 0; k < given.size(); ++k) add_given(k, given[k]);
    for (std::size_t k = 0; k < hook.leaves.size(); ++k) add_leaf(k);
    if (!kernel.head.gpu && side.kind == Side::Kind::load) prefetch_views();
    for (std::size_t k = 0; k < hook.sinks.size(); ++k) add_sink(k);
    if (!hook.results.empty()) add_results();
    if (!hook.folds.empty()) add_folds();
  }

  const std::string& prefetches() const { return prefetches_; }

  std::string code() const {
    std::string code = text("#define ", side_.offsets, " (0", offsets_, ")\n\n", maps_);
    const char* flag = is_quiet() ? "OSC_QUIET" : is_hasty() ? "OSC_FAR" : nullptr;
    if (flag != nullptr) code += text("#undef ", flag, "\n#define ", flag, " quiet\n");
    code += text(is_quiet() || kernel_.head.file->spot != nullptr ? "OSC_INLINE "
                 : wants_inlining()                               ? "OSC_VECTOR_INLINE "
                                                                  : "",
                 "void ", side_.element, "(OSC_PARAMETERS, ulong i, uint* quiet",
                 element_parameters_, ") {\n", stages_.body, "}\n\n");
    if (flag != nullptr) code += text("#undef ", flag, "\n#define ", flag, " 0\n\n");
    return code + for_one() + for_pack();
  }

 private:
  /// What surrounds a call of the function for one element.
  struct Wrapper {
    std::string parameters;
    std::string before;
    std::string arguments;
    std::string after;
  };

  /// Whether the kernel tells it the row and the column.
  bool is_located() const {
    return kernel_.head.file->spot != nullptr && !kernel_.head.packs_cross_rows &&
           side_.kind != Side::Kind::load;
  }

  /// Whether the stages only say that a check has failed, and run again to say which.
  bool is_quiet() const {
    const auto is_pure = [&](const Hook::Stage& s) { return interface_.code(s.use).is_pure(); };
    const auto has_checks = [&](const Hook::Stage& s) {
      return interface_.code(s.use).module.checks.has_value();
    };
    return side_.kind != Side::Kind::step && std::ranges::all_of(hook_.stages, is_pure) &&
           std::ranges::any_of(hook_.stages, has_checks);
  }

  /// Whether a pack first takes its sines to have small arguments, and runs again if they have not.
  bool is_hasty() const {
    const auto can_repeat = [&](const Hook::Stage& s) {
      const Code& code = interface_.code(s.use);
      return code.is_pure() && !code.module.checks && !code.module.effects.indexes &&
             !code.module.effects.loops;
    };
    const auto takes_far = [&](const Hook::Stage& s) {
      return interface_.code(s.use).module.takes_far;
    };
    return !kernel_.head.gpu && std::ranges::all_of(hook_.stages, can_repeat) &&
           std::ranges::any_of(hook_.stages, takes_far);
  }

  std::string loop_over_pack(const char* flag) const {
    return text(has_points_ ? "OSC_FOR_POSITIONS(" : "OSC_FOR_PACK(k) (", side_.element,
                "(OSC_ARGUMENTS, i + k, ", flag, pack_.arguments, "));\n");
  }

  bool wants_inlining() const {
    return std::ranges::any_of(hook_.stages, [&](const Hook::Stage& stage) {
      return interface_.code(stage.use).module.effects.wants_inlining;
    });
  }

  std::string for_one() const {
    const bool has_result = !hook_.results.empty();
    const std::string begin =
        text("(OSC_PARAMETERS, ulong i", one_.parameters, ") {\n", one_.before, "  ", side_.element,
             "(OSC_ARGUMENTS, i, 0", one_.arguments, ");\n");
    return text(is_quiet() ? text("void ", side_.verb, "_explain", begin, "}\n\n") : "", inlined(),
                has_result ? "osc_inputs " : "void ", side_.verb, "_one", begin, one_.after,
                has_result ? "  return result;\n" : "", "}\n\n");
  }

  std::string for_pack() const {
    const bool is_chain = side_.kind == Side::Kind::load && hook_.stages.size() > 1;
    const bool has_flag = is_quiet() || is_hasty();
    const std::string head = text("(OSC_PARAMETERS, ulong i", pack_.parameters);
    const std::string body =
        text(is_chain ? "  OSC_PREFETCH_INPUTS(i, OSC_AHEAD_IN_CHAIN)\n" : "",
             has_flag ? "  uint failed = 0;\n" : "", pack_.before, "  ",
             loop_over_pack(has_flag ? "&failed" : "0"),
             is_hasty() ? text("  if (failed) {\n  ", loop_over_pack("0"), "  }\n") : "",
             is_quiet() ? text("  OSC_EXPLAIN_PACK(failed, ", side_.verb,
                               "_explain(OSC_ARGUMENTS, i + k", given_items_, "))\n")
                        : "",
             pack_.after);
    if (hook_.folds.empty()) {
      return text(inlined(), "void ", side_.verb, "_many", head, ") {\n", body, "}\n\n");
    }
    return text("OSC_INLINE void ", side_.verb, "_operands", head, ", osc_operands* operands) {\n",
                body, "}\n\nOSC_INLINE void ", side_.verb, "_many", head,
                ") {\n  osc_operands operands;\n  ", side_.verb, "_operands(OSC_ARGUMENTS, i",
                pack_names_, ", &operands);\n  osc_take_pack(OSC_ARGUMENTS, &operands);\n}\n\n");
  }

  /// What these are given, or keep, would otherwise leave the registers.
  const char* inlined() const {
    return side_.kind != Side::Kind::load || !hook_.folds.empty() ? "OSC_INLINE " : "";
  }

  void add_given(std::size_t k, const CodeType& type) {
    element_parameters_ += text(", ", type.code, " given", k);
    one_.parameters += text(", ", type.code, " given", k);
    one_.arguments += text(", given", k);
    pack_.parameters += text(", const ", type.code, "* given", k);
    pack_.arguments += text(", given", k, "[k]");
    pack_names_ += text(", given", k);
    given_items_ += text(", given", k, "[k]");
  }

  void add_to_both(const std::string& before, const std::string& argument) {
    for (Wrapper* wrapper : {&one_, &pack_}) {
      wrapper->before += before;
      wrapper->arguments += ", " + argument;
    }
  }

  void add_leaf(std::size_t k) {
    const CodeType type = stages_.type_of({.index = narrow(k)});
    const stems::OfHook& names = side_.stems;
    element_parameters_ += text(", ", type.code, " leaf", k);
    switch (hook_.leaves[k].kind) {
      case Hook::Leaf::Kind::stored:
        return add_stored_leaf(k, type);
      case Hook::Leaf::Kind::filled:
        return add_to_both("", interface_.filling(names.leaf, k, type));
      case Hook::Leaf::Kind::position:
        one_.arguments += text(", ", names.first, " + i");
        pack_.arguments += text(", ", names.first, " + i + k");
        return;
      case Hook::Leaf::Kind::slot:
        one_.arguments += text(", OSC_SLOT", hook_.leaves[k].slot, "(0)");
        pack_.arguments += text(", OSC_SLOT", hook_.leaves[k].slot, "(k)");
        return;
      case Hook::Leaf::Kind::point:
        if (is_located()) {
          one_.arguments += text(", (", type.code, "){OSC_POINT(0)}");
          pack_.arguments += text(", (", type.code, "){OSC_POINT(k)}");
          return;
        }
        has_points_ = true;
        return add_to_both(
            text("  OSC_LOCATE(", names.first, " + i, ", names.rows, ", ", names.columns, ")\n"),
            text('(', type.code, "){column, row, plane}"));
    }
  }

  /// For an element of several numbers on its way into a fold that keeps those apart.
  const char* word_of_numbers(const Description::Layout& layout) const {
    const std::size_t bytes = layout.lanes > 0 ? layout.size / std::bit_ceil(layout.lanes)
                                               : std::min<std::size_t>(layout.alignment, 8);
    const auto is_split = [&](const Hook::Fold& fold) { return splits_operands(kernel_, fold); };
    if (bytes == layout.size || layout.size > 8 * bytes ||
        std::ranges::none_of(hook_.folds, is_split))
      return nullptr;
    return bytes == 8 ? "ulong" : unsigned_type(bytes);
  }

  void add_stored_leaf(std::size_t k, const CodeType& type) {
    const std::string name = text(side_.stems.leaf, k);
    const std::string from = text("OSC_AT(", type.code, ", ", name, ')');
    if (const Description::Mapping& mapping = hook_.leaves[k].mapping; mapping.axes > 0) {
      const MapCode map(mapping, name, side_.stems.first);
      maps_ += map.definition;
      one_.arguments += text(", ", from, '[', map.place, ']');
      // Only for a view whose neighbours lie far apart, and whose places cost no division.
      if (!kernel_.head.gpu && mapping.is_located &&
          mapping.stride == Description::Mapping::Stride::any)
        prefetches_ += text(" OSC_PREFETCH(", from, " + ", map.place, ", ahead)");
      pack_.before += text("  OSC_READ_VIEW(pack", k, ", ", type.code, ", ",
                           interface_.pack_word(type), ", ", from, ", ", map.walk, ")\n");
      pack_.arguments += text(", pack", k, ".item[k]");
      return;
    }
    one_.arguments += text(", ", from, "[i]");
    prefetches_ += text(" OSC_PREFETCH_PACK(", from, " + (i), ahead)");
    if (const char* word = word_of_numbers(hook_.leaves[k].layout)) {
      maps_ += text("OSC_DEFINE_READER(", name, "_read, ", type.code, ", ", word, ")\n");
      pack_.arguments += text(", ", name, "_read(", from, ", i + k)");
      return;
    }
    // A CPU's compiler widens the loads itself, and large elements would not fit the registers.
    if (!kernel_.head.gpu || type.size * kernel_.head.pack > 64) {
      pack_.arguments += text(", ", from, "[i + k]");
      return;
    }
    offsets_ += text(" | ", name, "_offset");
    pack_.before += text("  OSC_READ_PACK(pack", k, ", ", type.code, ", ",
                         interface_.pack_word(type), ", ", from, " + i)\n");
    pack_.arguments += text(", pack", k, ".item[k]");
  }

  bool is_position(const Port& port) const {
    if (port.kind != Port::Kind::leaf) return false;
    const Hook::Leaf::Kind kind = hook_.leaves[port.index].kind;
    return kind == Hook::Leaf::Kind::position || kind == Hook::Leaf::Kind::point;
  }

  /// A function of a position mostly reads its views near that position.
  void prefetch_views() {
    constexpr std::size_t largest_element = 16;
    std::span<const Port> inputs(hook_.inputs.data(), hook_.inputs.size());
    for (const Hook::Stage& stage : hook_.stages) {
      const Code& code = interface_.code(stage.use);
      const bool is_placed = std::ranges::any_of(
          inputs.first(code.inputs), [&](const Port& port) { return is_position(port); });
      inputs = inputs.subspan(code.inputs);
      for (std::size_t k = code.inputs; is_placed && k < code.module.parameters.size(); ++k) {
        const Parameter& view = code.module.parameters[k];
        if (view.kind != Parameter::Kind::view || view.written || view.type.size > largest_element)
          continue;
        const std::string value = text('(', interface_.argument(stems::extra, stage.use, k), ')');
        prefetches_ += text(" OSC_PREFETCH_NEAR(", value, ", ", side_.stems.first, " + (i), ",
                            view.view_rank > 1 ? value + ".columns" : "0", ", ahead)");
      }
    }
  }

  void add_sink(std::size_t k) {
    const auto& [from, slot, mapping] = hook_.sinks[k];
    if (slot != Description::none) return add_slot_sink(k);
    const CodeType type = stages_.type_of(from);
    const std::string buffer = text(side_.stems.sink, k);
    const std::string to = text("OSC_AT(", type.code, ", ", buffer, ')');
    const std::string of_type = text(type.code, ", ", interface_.pack_word(type));
    if (mapping.axes == 0) offsets_ += text(" | ", buffer, "_offset");
    if (from.kind == Port::Kind::given) {
      one_.after += text("  ", to, "[i] = given", from.index, ";\n");
      pack_.after +=
          text("  OSC_WRITE_GIVEN(given", from.index, ", ", of_type, ", ", to, " + i)\n");
      return;
    }
    const std::string name = add_output(k, type, stages_.expression(from));
    if (mapping.axes > 0) {
      const MapCode map(mapping, buffer, side_.stems.first);
      maps_ += map.definition;
      one_.after += text("  ", to, '[', map.place, "] = ", name, ";\n");
      pack_.after +=
          text("  OSC_WRITE_VIEW(", name, ", ", of_type, ", ", to, ", ", map.walk, ")\n");
      return;
    }
    one_.after += text("  ", to, "[i] = ", name, ";\n");
    pack_.after += text("  OSC_WRITE_PACK(", name, ", ", of_type, ", ", to, " + i)\n");
  }

  void add_slot_sink(std::size_t k) {
    const Hook::Sink& sink = hook_.sinks[k];
    const Description::Slot& slot = interface_.slot(sink.slot);
    const CodeType type = interface_.slot_type(sink.slot);
    const bool is_exposed = slot.use != Description::none && slot.is_in_memory == 0;
    const std::string name =
        add_output(k, type,
                   is_exposed ? stages_.pass(sink.from, slot.use, type,
                                             interface_.code(slot.use).module.effects.floats)
                              : stages_.retyped(sink.from, type));
    one_.after += text("  OSC_SLOT", sink.slot, "(0) = ", name, ";\n");
    pack_.after += text("  OSC_FOR_PACK(k) OSC_SLOT", sink.slot, "(k) = ", name, ".item[k];\n");
  }

  /// Hands a value to the wrappers, and returns the name of their variable or pack.
  std::string add_output(std::size_t k, const CodeType& type, const std::string& value) {
    std::string name = text("sink", k);
    element_parameters_ += text(", ", type.code, "* ", name);
    stages_.body += text("  *", name, " = ", value, ";\n");
    one_.before += text("  ", type.code, ' ', name, ";\n");
    one_.arguments += ", &" + name;
    pack_.before +=
        text("  OSC_DECLARE_PACK(", name, ", ", type.code, ", ", interface_.pack_word(type), ")\n");
    pack_.arguments += text(", ", name, ".item + k");
    return name;
  }

  void add_results() {
    element_parameters_ += ", osc_inputs* result";
    one_.before += "  osc_inputs result;\n";
    one_.arguments += ", &result";
    pack_.arguments += ", results + k";
    pack_.parameters += ", osc_inputs* results";
    pack_names_ += ", results";
    for (std::size_t k = 0; k < hook_.results.size(); ++k) {
      const CodeType type = interface_.input_type(k);
      const bool is_twin = kernel_.head.own_uses > 1 && k > 0;
      // A kernel may have arithmetic of its own.
      const bool floats = interface_.code(is_twin ? k : 0).module.effects.floats || type.floats;
      const std::string value =
          stages_.pass(hook_.results[k].from, is_twin ? k : Stages::the_kernel, type, floats);
      stages_.body += text("  OSC_INPUT(*result, ", k, ") = ", value, ";\n");
    }
  }

  void add_folds() {
    element_parameters_ += ", osc_operands* operands, ulong place";
    one_.before += "  osc_operands operands;\n";
    one_.arguments += ", &operands, 0";
    one_.after += "  osc_take_one(OSC_ARGUMENTS, &operands);\n";
    pack_.arguments += ", operands, k";
    for (std::size_t k = 0; k < hook_.folds.size(); ++k) {
      const Hook::Fold& fold = hook_.folds[k];
      const CodeType type = interface_.parameter_type(fold.use, 0);
      const std::string value = fold.from.kind == Port::Kind::leaf
                                    ? stages_.retyped(fold.from, type)
                                    : stages_.pass(fold.from, fold.use, type,
                                                   interface_.code(fold.use).module.effects.floats);
      stages_.body += text("  OSC_SET_OPERAND", k, "(operands, place, ", value, ");\n");
      if (fold.flags == Description::none && fold.from.guard == 0) continue;
      stages_.body += text("  operands->has", k, "[place] = ",
                           fold.from.guard != 0 ? Stages::condition(fold.from)
                                                : text("leaf", fold.flags, " >> ", k, " & 1"),
                           ";\n");
    }
  }

  const Description& kernel_;
  const Hook& hook_;
  const Side& side_;
  Interface& interface_;
  Stages stages_;
  std::string element_parameters_;
  std::string offsets_;
  std::string prefetches_;
  std::string maps_;
  /// The pack function's own parameters, and the kth of what it is given.
  std::string pack_names_;
  std::string given_items_;
  Wrapper one_;
  Wrapper pack_;
  bool has_points_ = false;
};

}  // namespace

std::string load_hook(const Description& kernel, Interface& interface) {
  const Side side{Side::Kind::load, stems::load, "osc_load", "osc_compute", "OSC_OFFSETS"};
  const HookWriter writer(kernel, kernel.load, side, interface, {});
  return text("#define OSC_PREFETCH_INPUTS(i, ahead)", writer.prefetches(), '\n', writer.code());
}

std::string store_hook(const Description& kernel, Interface& interface) {
  std::vector<CodeType> given;
  std::string code = "#define osc_store(i, result) osc_store_one(OSC_ARGUMENTS, i";
  if (kernel.head.passes_input) {
    given.push_back(interface.input_type(0));
    code += ", result";
  }
  for (std::size_t k = 0; !kernel.head.passes_input && k < interface.code(0).results; ++k) {
    given.push_back(interface.result_type(0, k));
    code += text(", OSC_OUTPUT(result, ", k, ')');
  }
  const Hook& hook = kernel.store;
  const std::size_t last = hook.sinks.size() - 1;
  code += text(")\n#define OSC_STORE_LEAD(i) ",
               hook.sinks.empty()
                   ? "0"
                   : text("OSC_LEAD(OSC_AT(",
                          Stages(hook, interface, given).type_of(hook.sinks[last].from).code, ", ",
                          stems::store.sink, last, ") + (i))"),
               '\n');
  const Side side{Side::Kind::store, stems::store, "osc_store", "osc_consume", "OSC_STORE_OFFSETS"};
  return code + HookWriter(kernel, hook, side, interface, given).code();
}

std::string step_hook(const Description& kernel, std::size_t step, Interface& interface) {
  const std::string verb = text("osc_step", step);
  const Side side{Side::Kind::step,
                  stems::step(step),
                  verb,
                  verb + "_compute",
                  text("OSC_STEP_OFFSETS", step),
                  step};
  const HookWriter writer(kernel, kernel.steps[step], side, interface, {});
  return text("#define OSC_PREFETCH_STEP", step, "(i, ahead)", writer.prefetches(), '\n',
              writer.code());
}

std::string scalar_statements(const Description& kernel, Interface& interface) {
  const Hook& hook = kernel.scalars;
  if (hook.stages.empty()) return "";
  Stages stages(hook, interface);
  std::string variables, leaves;
  for (std::uint16_t k = 0; k < narrow(hook.leaves.size()); ++k) {
    const std::string type = stages.type_of({.index = k}).code;
    leaves +=
        text(" const ", type, " leaf", k, " = *OSC_AT(", type, ", ", stems::scalars.leaf, k, ");");
  }
  for (std::uint16_t k = 0; k < narrow(hook.stages.size()); ++k) {
    const Port port{.kind = Port::Kind::stage, .index = k};
    const CodeType type = stages.type_of(port);
    const std::string name = text("osc_scalar", k);
    interface.add_variable(type.code, name);
    variables += text(' ', type.code, ' ', name, ';');
    const std::string value = stages.pass(port, Stages::the_kernel, type, type.floats);
    stages.body += text(name, " = ", value, ";\n");
  }
  std::ranges::replace(stages.body, '\n', ' ');
  return text(variables, " {", leaves, stages.body, '}');
}

}  // namespace ossicle::graph
