#pragma once

#include "graph/call.hpp"

namespace ossicle::graph {

/// A type as generated code spells it. `bool` is spelt `uchar`, which is how it is stored.
struct CodeType {
  std::string code;
  const Type* type;
};

/// `uint`, `ushort` or `uchar`: the widest that divides this many bytes.
const char* unsigned_type(std::size_t bytes);

/// Transfers functions' extra parameters into a kernel, and forwards them at each call.
///
///   float scale(float x, float gain, global const float* table);
/// adds the parameters
///   float osc_stage0_1, global uchar* osc_stage0_2, and the number osc_stage0_2_offset,
/// and is called as
///   osc_f0_scale(x, osc_stage0_1, (global void*)(osc_stage0_2 + osc_stage0_2_offset))
class Interface {
 public:
  explicit Interface(const runtime::Device& device) : device_(device) {}

  /// Add kernel parameters. The numbers travel as one, since a driver pays for each argument of
  /// each launch.
  void number(const std::string& name);
  void buffer(const std::string& name, const char* space = "global", bool restricted = false);

  /// Adds what checks need, and that one last.
  void close();

  /// For a window or line, that of its elements.
  CodeType parameter_type(const Function& function, std::size_t parameter);
  /// Of the result, or of one member of a tuple.
  CodeType result_type(const Function& function, std::size_t output);
  std::string return_type(const Function& function);
  /// A type that no function declares: itself if it is built in, and else just its bytes.
  CodeType plain_type(const Type& type);
  /// Fills in the prefix of the function's module.
  std::string spell(const Function& function, std::string_view code);

  /// Adds the parameters for one extra, and returns the expression that forwards it.
  std::string extra(const Function& function, std::size_t index, const Extra& extra,
                    const std::string& name);
  /// The same for all of a function's extras, as a call of it with `inputs` before them. If it has
  /// checks, it reports to the launch's record with this number.
  std::string invocation(const Function& function, std::span<const Extra> extras,
                         const std::string& name, const std::string& inputs, std::size_t record);
  /// The last argument of a function with checks.
  std::string channel(const Function& function, std::size_t record);
  bool has_checks() const { return has_checks_; }

  /// The code of every function so far, each once.
  const std::string& modules() const { return modules_; }
  /// Defines OSC_PARAMETERS and OSC_ARGUMENTS.
  std::string declarations() const;

  /// Throws ArgumentError if the device has no room for the parameters.
  void check_size(const Function& function) const;

 private:
  void add(const std::string& type, const std::string& name, std::size_t size);

  const runtime::Device& device_;
  std::vector<Digest> known_;
  std::vector<std::string> plain_types_;
  std::string modules_;
  std::string helpers_;
  std::vector<std::string> parameters_;
  std::vector<std::string> names_;
  std::size_t numbers_ = 0;
  std::size_t bytes_ = 0;
  bool has_checks_ = false;
  bool needs_local_spare_ = false;
};

}  // namespace ossicle::graph
