#include "codegen/hooks.hpp"

#include "codegen/stages.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using Hook = Description::Hook;
using Port = Description::Port;

/// What tells a load hook's text from a store hook's.
struct Side {
  const stems::OfHook& stems;
  const char* verb;
  const char* element;
  const char* offsets;
};
constexpr Side load_side{stems::load, "osc_load", "osc_compute", "OSC_OFFSETS"};
constexpr Side store_side{stems::store, "osc_store", "osc_consume", "OSC_STORE_OFFSETS"};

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
        stages_(hook, interface, given) {
    for (std::size_t k = 0; k < given.size(); ++k) add_given(k, given[k]);
    for (std::size_t k = 0; k < hook.leaves.size(); ++k) add_leaf(k);
    for (std::size_t k = 0; k < hook.sinks.size(); ++k) add_sink(k);
    if (!hook.results.empty()) add_results();
    if (!hook.folds.empty()) add_folds();
  }

  const std::string& prefetches() const { return prefetches_; }

  std::string code() const {
    std::string code = text("#define ", side_.offsets, " (0", offsets_, ")\n\n");
    if (is_quiet()) code += "#undef OSC_QUIET\n#define OSC_QUIET quiet\n";
    code += text(is_quiet() ? "OSC_INLINE " : "", "void ", side_.element,
                 "(OSC_PARAMETERS, ulong i, uint* quiet", element_parameters_, ") {\n",
                 stages_.body, "}\n\n");
    if (is_quiet()) code += "#undef OSC_QUIET\n#define OSC_QUIET 0\n\n";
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

  /// Whether the stages only say that a check has failed, and run again to say which.
  bool is_quiet() const {
    const auto is_pure = [&](const Hook::Stage& s) { return interface_.code(s.use).is_pure(); };
    const auto has_checks = [&](const Hook::Stage& s) {
      return interface_.code(s.use).module.checks.has_value();
    };
    return std::ranges::all_of(hook_.stages, is_pure) &&
           std::ranges::any_of(hook_.stages, has_checks);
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
    const bool is_chain = &side_ == &load_side && hook_.stages.size() > 1;
    const std::string head = text("(OSC_PARAMETERS, ulong i", pack_.parameters);
    const std::string body =
        text(is_chain ? "  OSC_PREFETCH_INPUTS(i, OSC_AHEAD_IN_CHAIN)\n" : "",
             is_quiet() ? "  uint failed = 0;\n" : "", pack_.before,
             has_points_ ? "  OSC_FOR_POSITIONS(" : "  OSC_FOR_PACK(k) (", side_.element,
             "(OSC_ARGUMENTS, i + k, ", is_quiet() ? "&failed" : "0", pack_.arguments, "));\n",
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
    return &side_ == &store_side || !hook_.folds.empty() ? "OSC_INLINE " : "";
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
      case Hook::Leaf::Kind::point:
        has_points_ = true;
        return add_to_both(
            text("  OSC_LOCATE(", names.first, " + i, ", names.rows, ", ", names.columns, ")\n"),
            text('(', type.code, "){column, row, plane}"));
    }
  }

  void add_stored_leaf(std::size_t k, const CodeType& type) {
    const std::string name = text(side_.stems.leaf, k);
    const std::string from = text("OSC_AT(", type.code, ", ", name, ')');
    one_.arguments += text(", ", from, "[i]");
    prefetches_ += text(" OSC_PREFETCH_PACK(", from, " + (i), ahead)");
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

  void add_sink(std::size_t k) {
    const Port& from = hook_.sinks[k];
    const CodeType type = stages_.type_of(from);
    const std::string to = text("OSC_AT(", type.code, ", ", side_.stems.sink, k, ')');
    const std::string of_type = text(type.code, ", ", interface_.pack_word(type));
    offsets_ += text(" | ", side_.stems.sink, k, "_offset");
    if (from.kind == Port::Kind::given) {
      one_.after += text("  ", to, "[i] = given", from.index, ";\n");
      pack_.after +=
          text("  OSC_WRITE_GIVEN(given", from.index, ", ", of_type, ", ", to, " + i)\n");
      return;
    }
    const std::string name = text("sink", k);
    element_parameters_ += text(", ", type.code, "* ", name);
    stages_.body += text("  *", name, " = ", stages_.expression(from), ";\n");
    one_.before += text("  ", type.code, ' ', name, ";\n");
    one_.arguments += ", &" + name;
    one_.after += text("  ", to, "[i] = ", name, ";\n");
    pack_.before += text("  OSC_DECLARE_PACK(", name, ", ", of_type, ")\n");
    pack_.arguments += text(", ", name, ".item + k");
    pack_.after += text("  OSC_WRITE_PACK(", name, ", ", of_type, ", ", to, " + i)\n");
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
      stages_.body += text("  operands->of", k, "[place] = ", value, ";\n");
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
  /// The pack function's own parameters, and the kth of what it is given.
  std::string pack_names_;
  std::string given_items_;
  Wrapper one_;
  Wrapper pack_;
  bool has_points_ = false;
};

}  // namespace

std::string load_hook(const Description& kernel, Interface& interface) {
  const HookWriter writer(kernel, kernel.load, load_side, interface, {});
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
  code +=
      text(")\n#define OSC_STORE_LEAD(i) ",
           hook.sinks.empty() ? "0"
                              : text("OSC_LEAD(OSC_AT(",
                                     Stages(hook, interface, given).type_of(hook.sinks[last]).code,
                                     ", ", stems::store.sink, last, ") + (i))"),
           '\n');
  return code + HookWriter(kernel, hook, store_side, interface, given).code();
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
