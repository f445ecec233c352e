#include <algorithm>

#include "inspected.hpp"
#include "run_step.hpp"
#include "shared_options.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

using Words = std::vector<Arguments::Word>;

bool takes(const Runnable& skeleton, const std::string& option) {
  return option == "entry" || std::ranges::count(skeleton.options, option) > 0;
}

bool is_for_a_step(const std::string& option) {
  return std::ranges::any_of(runnables(),
                             [&](const Runnable& each) { return takes(each, option); });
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

/// Removes the skeleton's name from the words.
const Runnable& take_skeleton(Words& words, bool is_first) {
  const auto word = std::ranges::find(words, "", &Arguments::Word::option);
  if (word == words.end()) {
    throw UsageError(is_first ? "SKELETON is missing" : "a skeleton is missing after `then`");
  }
  std::string name = word->value == "all-pairs" ? "all_pairs" : word->value;
  words.erase(word);
  std::vector<std::string> names(runnables().size());
  std::ranges::transform(runnables(), names.begin(), &Runnable::name);
  expect_one_of(name, names, "skeleton");
  const Runnable& skeleton = *std::ranges::find(runnables(), name, &Runnable::name);
  for (const auto& [option, value] : words) {
    if (option.empty()) continue;
    if (!takes(skeleton, option)) {
      throw UsageError(text(name, " takes no --", option, "; write it in the step that it is for"));
    }
    if (std::ranges::count(words, option, &Arguments::Word::option) > 1) {
      throw UsageError(text("--", option, " is given more than once for ", name));
    }
  }
  return skeleton;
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
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(step + error.what());
  }
}

int run(const Arguments& arguments) {
  Words shared;
  std::vector<Words> lines = split_steps(arguments, shared);
  std::vector<const Runnable*> skeletons;
  skeletons.reserve(lines.size());
  for (Words& words : lines) skeletons.push_back(&take_skeleton(words, skeletons.empty()));
  RunFiles files(arguments.values("output"));
  const std::size_t outputs = files.output_count();

  // The library may refer to the types until the program has ended.
  static Chain* const chain = new Chain{Arguments(shared), &files};
  const Context context = chosen_context(arguments);
  const Context::Scope use{context};
  const auto label = [&](std::size_t k) {
    return lines.size() > 1 ? text("step ", k + 1, ", ", skeletons[k]->name, ": ") : "";
  };

  // All steps are checked before the first runs.
  std::deque<Step> steps;
  for (std::size_t k = 0; k < lines.size(); ++k) {
    Step& step =
        steps.emplace_back(*chain, Arguments(lines[k]), k + 1 == lines.size() ? outputs : 0);
    within(label(k), [&] { skeletons[k]->prepare(step); });
    chain->results = step.results;
    for (Data& result : chain->results) result.name = "the result of " + skeletons[k]->name;
  }
  const std::vector<Data> results = std::move(chain->results);
  if (outputs > 0 && outputs != results.size()) {
    throw UsageError(text(skeletons.back()->name, " gives ", count_of(results.size(), "result"),
                          ", but --output names ", count_of(outputs, "file")));
  }

  for (std::size_t k = 0; !steps.empty(); ++k) {
    within(label(k), steps.front().call);
    steps.pop_front();  // frees its inputs
  }
  files.deliver(results);
  return success;
}

std::vector<Option> options() {
  std::vector<Option> all = with_device_options(with_source_options({
      {"output,o", "FILE",
       "write the result to a .npy file, or with - to standard output; once for each result", true},
      {"convert", "", "convert the files' numbers to the parameters' types"},
      {"indices", "SHAPE", "map: positions as the input, such as 1000 or 480x640"},
      {"start", "VALUE", "reduce, all_pairs: the start value"},
      {"rows", "", "reduce: one total for each row"},
      {"columns", "", "reduce: one total for each column"},
      {"exclusive", "START", "scan: leave each element out of its own total"},
      {"associative", "", "reduce, scan: vouch that the function is associative on the data"},
      {"iterate", "STEPS", "stencil: apply it this often"},
      {"border", "KIND", "stencil: clamp (the default), constant, mirror or wrap"},
      {"fill", "VALUE", "stencil: the cells beyond a constant border"},
      {"reach", "CELLS", "stencil: a bound for offsets that depend on arguments or data"},
      {"by", "FUNCTION", "sort: `bool f(T a, T b)` says whether a comes before b"},
      {"descending", "", "sort: the largest first"},
      {"values", "FILE", "sort: move these with the keys, as a second result"},
      {"bins", "COUNT", "histogram: the number of bins"},
      {"weights", "FILE", "histogram: add these up instead of counting"},
      {"reduce", "FUNCTION", "all_pairs: `R f(R a, R b)` folds the results for a row and a column"},
      {"reduce-entry", "NAME", "all_pairs: --entry for that function"},
  }));
  // `run` checks that these come once in each step. The table of skeletons is made on first use.
  for (Option& option : all) option.repeats |= is_for_a_step(option.names);
  return all;
}

const Registration registration{{
    .name = "run",
    .summary = "Apply skeletons to NumPy .npy files",
    .operands = "STEP [then STEP]...",
    .description = R"(Applies a skeleton, or a chain of them, to .npy files. A step is one of

  map FUNCTION X         R f(T x)
  zip FUNCTION X Y...    R f(A x, B y, ...)
  reduce FUNCTION X      T f(T a, T b), associative
  scan FUNCTION X        T f(T a, T b), associative
  stencil FUNCTION X...  R f(T_window w, ...), which reads at(w, dx, dy)
  filter FUNCTION X      bool f(T x)
  sort X
  histogram FUNCTION X   long f(T x) gives the bin
  all_pairs FUNCTION X Y R f(A_line row, B_line column), or R f(A x, B y)
                         with --reduce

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
