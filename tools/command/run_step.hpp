#pragma once

#include <deque>
#include <memory>

#include <ossicle/npy.hpp>

#include "run_files.hpp"
#include "run_shorthands.hpp"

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
  /// Those of the latest step.
  std::vector<Data> results = {};
};

/// One skeleton of `run`. It turns the step's words into the arguments of a call.
class Step {
 public:
  /// `words` follow the skeleton's name. It takes the chain's results.
  Step(Chain& chain, Arguments words);

  /// Checks all that can be known before the call, and returns the results, still empty. `files` is
  /// the number of files that await them.
  std::vector<Data> prepare(const Meaning& meaning, std::size_t files);
  /// Makes the call, once the steps before it have made theirs.
  void call() const { prepared_.call(outputs_, arguments_); }

 private:
  struct Operand {
    /// Before the `=`, if there is one.
    std::string name;
    std::string word;
    std::optional<Data> result = {};
    std::optional<NpyFile> file = {};

    bool is_literal() const;
  };

  /// From inline code or a file's name. `entry` is the option that names the function.
  Entry function(const std::string& word, const std::string& entry = "entry") const;
  /// All but the inputs.
  registry::Request request_for(const Meaning& meaning, std::size_t files);

  const NpyFile& opened(Operand& operand) const;
  void name_operands(const std::vector<Parameter>& parameters);
  Operand* next_by_position();
  Operand take_input(const std::string& purpose);
  int rank_as(Operand& operand, const detail::Type& type) const;
  Data data(Operand& operand, const detail::Type* type, std::optional<int> rank = {});
  Data positions(const Entry& function, detail::Shape shape);
  /// Takes the inputs that the operation needs. If it can have more, it goes on while arrays are
  /// given for parameters that take an element.
  std::vector<Data> take_inputs(const Operation& operation, const registry::Request& request);
  detail::Argument extra(Operand& operand, const Parameter& parameter);
  /// Takes all remaining operands.
  void take_extras(const std::vector<Parameter>& parameters);
  void expect_no_more() const;

  /// Keeps an object for as long as the step.
  template <class T>
  T& keep(T object) {
    const auto owner = std::make_shared<T>(std::move(object));
    kept_.push_back(owner);
    return *owner;
  }

  Chain* chain_;
  Arguments words_;
  std::vector<Data> given_;
  std::deque<Operand> operands_;
  std::vector<std::shared_ptr<void>> kept_;
  registry::Prepared prepared_;
  std::vector<detail::Argument> outputs_;
  std::vector<detail::Argument> arguments_;
};

}  // namespace ossicle::command
