#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>

#include "inspected.hpp"
#include "progress.hpp"
#include "run_step.hpp"
#include "shared_options.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

using Words = std::vector<Arguments::Word>;

/// The options that belong to the step in which they stand, as `--entry` does too.
std::vector<Option> step_options() {
  std::vector<Option> all;
  for (const Option& option : operation_options()) {
    all.push_back(option);
    if (option.value != "FUNCTION") continue;
    all.push_back({option.names + "-entry", "NAME", "--entry for that function"});
  }
  const auto can_do_without = [](const Operation& each) { return each.form.optional; };
  all.push_back(
      {"by", "FUNCTION", join(operations_where(can_do_without), ", ") + ": its function"});
  std::ranges::copy(shorthand_options(), std::back_inserter(all));
  return all;
}

bool is_for_a_step(const std::string& option) {
  static const std::vector<Option> all = step_options();
  return option == "entry" || std::ranges::count(all, option, &Option::names) > 0;
}

/// The words of each step. Those that hold for all go to `shared`.
std::vector<Words> split_steps(const Arguments& arguments, Words& shared) {
  std::vector<Words> steps(1);
  for (const Arguments::Word& word : arguments.words()) {
    if (word.option.empty() && word.value == "then") {
      steps.emplace_back();
    } else {
      (word.option.empty() || is_for_a_step(word.option) ? steps.back() : shared).push_back(word);
    }
  }
  return steps;
}

struct Line {
  std::string name;
  Arguments words;
  Meaning meaning;
  /// The number of files that await its results.
  std::size_t outputs;
};

Line line_of(Words words, bool is_first, std::size_t outputs) {
  const auto word = std::ranges::find(words, "", &Arguments::Word::option);
  if (word == words.end()) {
    throw UsageError(is_first ? "SKELETON is missing" : "a skeleton is missing after `then`");
  }
  const std::string name = word->value == "all-pairs" ? "all_pairs" : word->value;
  words.erase(word);
  const Meaning meaning = meaning_of(name, Arguments(words), outputs);
  for (const auto& [option, value] : words) {
    if (option.empty()) continue;
    if (!meaning.options.contains(option)) {
      throw UsageError(text(name, " takes no --", option, "; write it in the step that it is for"));
    }
    if (std::ranges::count(words, option, &Arguments::Word::option) > 1) {
      throw UsageError(text("--", option, " is given more than once for ", name));
    }
  }
  return {name, Arguments(words), meaning, outputs};
}

/// Says in which step of a chain an error arose. A SourceError has its own place.
template <class Work>
void within(const std::string& step, const Work& work) {
  try {
    work();
  } catch (const SourceError&) {
    throw;
  } catch (const OutputNameError&) {
    throw;
  } catch (const UsageError& error) {
    throw UsageError(step + error.what());
  } catch (const registry::OptionError& error) {
    throw UsageError(step + error.what());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(step + error.what());
  }
}

int run(const Arguments& arguments) {
  Words shared;
  const std::vector<Words> words = split_steps(arguments, shared);
  const std::size_t outputs = arguments.values("output").size();
  std::vector<Line> lines;
  lines.reserve(words.size());
  for (const Words& each : words) {
    lines.push_back(line_of(each, lines.empty(), &each == &words.back() ? outputs : 0));
  }
  RunFiles files(arguments.values("output"));
  Chain chain{Arguments(shared), &files};
  const Context context = chosen_context(arguments);
  const Context::Scope use{context};
  const auto label = [&](std::size_t k) {
    return lines.size() > 1 ? text("step ", k + 1, ", ", lines[k].name, ": ") : "";
  };

  // All steps are checked before the first runs.
  std::deque<Step> steps;
  for (std::size_t k = 0; k < lines.size(); ++k) {
    Step& step = steps.emplace_back(chain, lines[k].words);
    within(label(k), [&] { chain.results = step.prepare(lines[k].meaning, lines[k].outputs); });
    for (Data& result : chain.results) result.name = "the result of " + lines[k].name;
  }
  const std::vector<Data> results = std::move(chain.results);
  if (outputs > 0 && outputs != results.size()) {
    throw UsageError(text(lines.back().name, " gives ", count_of(results.size(), "result"),
                          ", but --output names ", count_of(outputs, "file")));
  }

  const Progress progress;
  for (std::size_t k = 0; !steps.empty(); ++k) {
    within(label(k), [&] { steps.front().call(); });
    steps.pop_front();  // frees its inputs
  }
  files.deliver(results);
  return success;
}

std::vector<Option> options() {
  std::vector<Option> all{
      {"output,o", "FILE",
       "write the result to a .npy file, or with - to standard output; once for each result", true},
      {"convert", "", "convert the files' numbers to the parameters' types"},
  };
  std::ranges::copy(step_options(), std::back_inserter(all));
  all = with_device_options(with_source_options(all));
  // `run` checks that these come once in each step.
  for (Option& option : all) option.repeats |= is_for_a_step(option.names);
  return all;
}

/// Such as `zip FUNCTION X Y...`, each with its function's form and its help.
std::string list_of_steps() {
  std::string list;
  for (const Operation& each : registry::operations()) {
    const registry::Form& form = each.form;
    std::string usage =
        text("  ", each.name, form.spelling.empty() || form.optional ? "" : " FUNCTION");
    for (const registry::Input& input : each.inputs)
      usage += ' ' + boost::to_upper_copy(text(input.name));
    usage += text(each.more_inputs ? "..." : "", form.optional ? " [--by FUNCTION]" : "");
    if (!form.spelling.empty()) usage.resize(std::max<std::size_t>(usage.size() + 2, 42), ' ');
    list += text(usage, form.spelling, '\n', wrapped(each.help, "      "), '\n');
  }
  return list;
}

const Registration registration{{
    .name = "run",
    .summary = "Apply skeletons to NumPy .npy files",
    .operands = "STEP [then STEP]...",
    .description = "Applies a skeleton, or a chain of them, to .npy files. A step is one of\n\n" +
                   list_of_steps() + R"(
A FUNCTION is OpenCL C in quotes, or the name of a file. Arguments for its
further parameters follow the inputs, in order or as NAME=VALUE: a number, a
vector such as 1,0.5,2, or a .npy file. The result of the step before is the
first input, unless `_` gives it another place. Maps and zips are fused into
the next step. --entry and the options that name a skeleton belong to the step
in which they stand.

An array may also be an .npz archive that holds just one, all.npz:x for the
array x in an archive, or - for standard input.

Without --output, the result is printed. With several, a struct is split into
its members, and a filter also gives what it drops. All are written or none.)",
    .options = options(),
    .examples =
        {
            {"ossicle run map 'double f(double x) { return x * x; }' x.npy -o y.npy",
             "Square each element of a NumPy array"},
            {"ossicle run zip saxpy.cl x.npy y.npy a=2.5 -o z.npy", "With an extra argument"},
            {"ossicle run zip mul.cl x.npy y.npy then reduce add.cl",
             "Print a dot product, from one fused pass"},
            {"ossicle run reduce add.cl x.npy then map divide.cl x.npy _ -o shares.npy",
             "Divide by the total"},
            {"ossicle run stencil heat.cl grid.npy --iterate 1000 --border wrap -o end.npy",
             "A simulation"},
            {"ossicle run filter positive.cl x.npy then sort --descending -o top.npy",
             "Select and sort"},
            {"ossicle run all_pairs mul.cl a.npy b.npy --reduce add.cl -o c.npy",
             "A matrix product"},
        },
    .run = reporting<run>,
}};

}  // namespace
}  // namespace ossicle::command
