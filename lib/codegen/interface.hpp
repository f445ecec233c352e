#pragma once

#include "codegen/description.hpp"

namespace ossicle::graph {

/// A type as generated code spells it. `bool` is spelt `uchar`, which is how it is stored.
struct CodeType {
  std::string code;
  std::size_t size;
  bool floats;
};

/// `uint`, `ushort` or `uchar`: the widest that divides this many bytes.
const char* unsigned_type(std::size_t bytes);

/// `#define macro(X) X(0) X(1)` and so on.
std::string each(const char* macro, std::size_t count);

std::string alias(const std::string& type, const std::string& name);

/// Declares a kernel's parameters, and forwards the functions' extras from them at each call.
///
///   float scale(float x, float gain, global const float* table);
/// has the parameters
///   float osc_extra0_1, global uchar* osc_extra0_2, and the number osc_extra0_2_offset,
/// and is called as
///   osc_f0_scale(x, osc_extra0_1, (global void*)(osc_extra0_2 + osc_extra0_2_offset))
///
/// The numbers travel as one argument, since a driver pays for each argument of each launch.
class Interface {
 public:
  explicit Interface(const Description& kernel);

  const Code& code(std::size_t use) const { return *kernel_.uses[use].code; }

  /// For a window or line, that of its elements.
  CodeType parameter_type(std::size_t use, std::size_t parameter);
  /// Of the result, or of one member of a tuple.
  CodeType result_type(std::size_t use, std::size_t output);
  std::string return_type(std::size_t use);
  /// A type that no function declares: itself if it is built in, and else just its bytes.
  CodeType plain_type(const Description::Layout& layout);
  /// Of the load hook's result with this number.
  CodeType input_type(std::size_t result);
  bool gives_sums() const { return kernel_.head.gives_sums; }
  CodeType slot_type(std::size_t slot);
  const Description::Slot& slot(std::size_t slot) const { return kernel_.slots[slot]; }
  /// The widest type that a pack's bytes can be moved as.
  std::string pack_word(const CodeType& type) const;
  /// Fills in the prefix of the function's module.
  std::string spell(std::size_t use, std::string_view code);

  /// The expression for what a parameter of a function is given under this stem.
  std::string argument(const char* stem, std::size_t use, std::size_t parameter);
  /// The expression for the element of a filled leaf.
  std::string filling(const char* stem, std::size_t leaf, const CodeType& type);
  /// A call of a function with `inputs` and its extras.
  std::string invocation(std::size_t use, const std::string& inputs);
  /// The last argument of a function with checks.
  std::string channel(std::size_t use) const;
  /// The bytes behind one of its pointers.
  static std::string bytes_behind(std::size_t use, std::size_t parameter);

  /// Adds to what OSC_PARAMETERS hands on: a variable that `begin` declares in the kernel.
  void add_variable(const std::string& type, const std::string& name);

  /// The code of every function so far, each once.
  const std::string& modules() const { return modules_; }
  /// Defines OSC_KERNEL_PARAMETERS, OSC_PARAMETERS, OSC_ARGUMENTS and OSC_BEGIN.
  std::string declarations(const std::string& begin) const;
  /// What the kernel's arguments take.
  std::size_t argument_bytes() const;

 private:
  std::size_t find(const char* stem, std::size_t index, std::size_t member) const;
  std::string unpacked(std::size_t parameter, const std::string& type);

  const Description& kernel_;
  /// For each parameter, its type in the kernel's list; empty if it is not there.
  std::vector<std::string> types_;
  std::vector<const Code*> known_;
  std::vector<std::string> plain_types_;
  std::vector<std::pair<std::string, std::string>> variables_;
  std::string modules_;
  std::string helpers_;
};

}  // namespace ossicle::graph
