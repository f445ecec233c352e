#pragma once

#include <map>

#include "codegen/interface.hpp"

namespace ossicle::graph {

/// Writes what a hook computes for one element, from variables `leafK` and `givenK`. For a Zip of
/// two floats whose result goes to a function with floats, that is
///
///   const float stage0 = osc_f0_multiply(leaf0, leaf1);
///   OSC_PASS(passed0, float, float, uint, stage0, 1)
class Stages {
 public:
  using Hook = Description::Hook;
  using Port = Description::Port;

  /// Who takes a value, other than a use.
  static constexpr std::size_t the_kernel = SIZE_MAX;

  /// `given` has the types of what the kernel hands a store hook. Hooks that see the same values
  /// have different `number`s.
  Stages(const Hook& hook, Interface& interface, std::vector<CodeType> given = {},
         std::size_t number = 0);

  CodeType type_of(const Port& port);
  std::string expression(const Port& port) const;
  /// Whether there is an element at the port.
  static std::string condition(const Port& port);

  /// Adds the statements that hand a value to a use, and returns what to give it. Where the
  /// compiler could otherwise round differently than in a kernel of the taker's own, the value is
  /// hidden from it: that is where it comes from another function, or another has seen it too.
  std::string pass(const Port& port, std::size_t taker, const CodeType& to, bool has_floats);
  /// The same where nothing needs hiding.
  std::string retyped(const Port& port, const CodeType& to) { return convert(port, to, 0); }

  /// The statements so far.
  std::string body;

 private:
  CodeType leaf_type(std::size_t leaf);
  std::string convert(const Port& port, const CodeType& to, std::size_t salt);
  void add_stage(std::size_t index, std::span<const Port> inputs);

  const Hook& hook_;
  Interface& interface_;
  std::vector<CodeType> given_;
  std::map<std::string, std::vector<std::size_t>> takers_;
  std::size_t number_;
  int passed_ = 0;
};

}  // namespace ossicle::graph
