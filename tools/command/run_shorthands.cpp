#include "run_shorthands.hpp"

#include "support/text.hpp"

namespace ossicle::command {
namespace {

struct Shorthand {
  std::string name;
  /// Without one, it holds for several outputs.
  std::string option;
  std::string stands_for;
  /// The operation's option that gets the value.
  std::string sets = {};
  /// These two are for an option that the registry does not have.
  std::string value = {};
  std::string help = {};
};

const std::vector<Shorthand>& shorthands() {
  static const std::vector<Shorthand> all{
      {"map", "indices", "map", "", "SHAPE", "positions as the input, such as 1000 or 480x640"},
      {"reduce", "rows", "reduce.rows", "", "", "one total for each row"},
      {"reduce", "columns", "reduce.columns", "", "", "one total for each column"},
      {"scan", "exclusive", "scan", "start", "START", "leave each element out of its own total"},
      {"scan", "rows", "scan.rows", "", "", "begin anew with each row"},
      {"stencil", "iterate", "stencil.iterate", "steps", "STEPS", "apply it this often"},
      {"filter", "", "filter.partition"},
      {"sort", "values", "sort.by_key", "", "FILE", "move these with the keys, as a second result"},
      {"sort", "rows", "sort.rows", "", "", "sort each row"},
      {"top", "values", "top.by_key", "", "FILE", "move these with the keys, as a second result"},
      {"top", "rows", "top.rows", "", "", "the first of each row"},
      {"histogram", "weights", "histogram.weighted", "", "FILE",
       "add these up instead of counting"},
      {"all_pairs", "reduce", "all_pairs.fold", "reduce"},
      {"all_pairs", "reduce-entry", "all_pairs.fold"},
      {"all_pairs", "start", "all_pairs.fold", "start"},
  };
  return all;
}

}  // namespace

std::vector<Option> shorthand_options() {
  std::vector<Option> all;
  for (const Shorthand& each : shorthands()) {
    if (each.help.empty()) continue;
    const std::string help = text(each.name, ": ", each.help);
    if (const auto known = std::ranges::find(all, each.option, &Option::names);
        known != all.end()) {
      known->help += "; " + help;
    } else {
      all.push_back({each.option, each.value, help});
    }
  }
  return all;
}

Meaning meaning_of(const std::string& name, const Arguments& words, std::size_t outputs) {
  expect_one_of(name, operation_names(), "skeleton");
  Meaning meaning{&registry::operation(name), {{"entry", nullptr}}};
  const Shorthand* used = nullptr;
  for (const Shorthand& each : shorthands()) {
    if (each.name != name) continue;
    const Operation& longer = registry::operation(each.stands_for);
    if (meaning.other_form.empty() && longer.form.spelling != meaning.operation->form.spelling) {
      meaning.other_form = text(", or have `--", each.option, '`');
    }
    if (each.option.empty() ? outputs < 2 : !words.has(each.option)) continue;
    if (used != nullptr && used->stands_for != name && used->stands_for != each.stands_for) {
      throw UsageError(text("choose one of --", used->option, " and --", each.option));
    }
    used = &each;
    if (!each.option.empty()) meaning.options[each.option] = longer.option(each.sets);
  }
  if (used != nullptr) {
    meaning.operation = &registry::operation(used->stands_for);
    meaning.other_form.clear();
  }
  if (meaning.operation->form.optional) meaning.options["by"] = nullptr;
  for (const registry::Option& option : meaning.operation->options) {
    if (used == nullptr || used->sets != option.name) meaning.options[text(option.name)] = &option;
    if (option.kind == registry::Option::Kind::function) {
      meaning.options[text(option.name, "-entry")] = nullptr;
    }
  }
  return meaning;
}

}  // namespace ossicle::command
