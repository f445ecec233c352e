#pragma once

#include <deque>
#include <functional>
#include <memory>

#include <ossicle/detail/argument.hpp>
#include <ossicle/detail/inspect.hpp>
#include <ossicle/npy.hpp>

#include "command.hpp"
#include "run_files.hpp"
#include "signatures.hpp"

namespace ossicle::command {

/// The contents of a file, or a result, which stays empty until its step has run.
struct Data {
  std::shared_ptr<detail::Array> array;
  /// 0 for a single value.
  int rank = 0;
  /// For messages.
  std::string name;
  /// With a rank above 3, the axes before the last two, which together make the array's planes.
  std::vector<std::size_t> folded = {};

  const detail::Type& type() const { return array->type(); }
};

/// What the steps of `run` share. It outlives them and their results.
struct Chain {
  /// The options that hold for every step.
  Arguments options;
  RunFiles* files;
  std::deque<detail::Type> types = {};
  /// Those of the latest step.
  std::vector<Data> results = {};
};

/// One skeleton of `run`. It turns the step's words into the arguments of a call.
class Step {
 public:
  using List = std::vector<detail::Argument>;
  using Parameter = detail::FunctionInfo::Parameter;

  /// `words` follow the skeleton's name. `files` is the number of files that await its results.
  Step(Chain& chain, Arguments words, std::size_t files);

  const Arguments& options() const { return words_; }
  std::size_t files() const { return files_; }

  /// From inline code or a file's name. `entry` is the option that names the function.
  Entry function(const std::string& word, const char* entry = "entry") const;
  /// The same from the first operand.
  Entry function();

  /// Takes inputs for at least the first `least` parameters. If `more`, it goes on while arrays are
  /// given for parameters that take an element.
  std::vector<Data> inputs(const Entry& function, std::size_t least, bool more = false);
  /// Takes the input of a skeleton without a function.
  Data numbers();
  /// The file that an option names, in its own type.
  Data numbers(const std::string& path);
  /// Takes all remaining operands, for the parameters from `first` on.
  List extras(const Entry& function, std::size_t first);
  void expect_no_more() const;

  /// An option's value, or null if it is not given.
  const void* value(const char* option, const detail::Type& type);
  const detail::Type& kept(const detail::Type& type) const;
  /// Adds an empty result, and returns it as an output.
  detail::Argument result(const detail::Type& type, int rank, std::vector<std::size_t> folded = {});

  /// Keeps an object for as long as the step.
  template <class T>
  T& keep(T object) {
    const auto owner = std::make_shared<T>(std::move(object));
    kept_.push_back(owner);
    return *owner;
  }

  std::vector<Data> results;
  /// Makes the call, once the steps before it have made theirs.
  std::function<void()> call;

 private:
  struct Operand {
    /// Before the `=`, if there is one.
    std::string name;
    std::string word;
    std::optional<Data> result = {};
    std::optional<NpyFile> file = {};

    bool is_literal() const;
  };

  const NpyFile& opened(Operand& operand) const;
  void name_operands(const Entry& function);
  Operand* next_by_position();
  Operand take_input(const std::string& purpose);
  int rank_as(Operand& operand, const detail::Type& type) const;
  Data data(Operand& operand, const detail::Type* type, std::optional<int> rank = {});
  detail::Argument extra(Operand& operand, const Parameter& parameter);

  Chain* chain_;
  Arguments words_;
  std::size_t files_;
  std::vector<Data> given_;
  std::deque<Operand> operands_;
  std::vector<std::shared_ptr<void>> kept_;
};

/// The skeletons, with the options that each takes in its step.
struct Runnable {
  std::string name;
  std::vector<std::string> options;
  /// Checks all that can be known before the call, and sets the step's `results` and `call`.
  void (*prepare)(Step&);
};
const std::vector<Runnable>& runnables();

}  // namespace ossicle::command
