#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ossicle/context.hpp>
#include <ossicle/skeleton.hpp>

// Reads a source without a C++ signature, for the `ossicle` command and for Python.
namespace ossicle::detail {

/// A function that a skeleton, a Program or a Snippet can call, as its source declares it.
struct FunctionInfo {
  enum class Role : std::uint8_t { function, kernel, snippet };

  struct Parameter {
    enum class Kind : std::uint8_t { value, pointer, local, view, window, line, image, sampler };

    std::string name;
    /// The type as it is written, such as `__global const float*`.
    std::string spelling;
    /// A snippet's parameter has only the two above and `written`; its binding decides the rest.
    bool written = false;
    Kind kind = Kind::value;
    /// The value's type, or the elements'. For an image, what its pixels are read or written as.
    Type type = {};
    int view_rank = 0;
  };

  /// The cells that it reads before and after its own. One is empty if no bound could be proved.
  using Extent = std::array<std::optional<std::int64_t>, 2>;

  Role role = Role::function;
  std::string file;
  int line = 0;
  std::string result_spelling;
  Type result;
  /// An array of windows stays one parameter, whose type is an array.
  std::vector<Parameter> parameters;
  /// A snippet's has only the name.
  Facts facts;
  /// Along x, y and z, as far as it gives `at` offsets.
  std::vector<Extent> reach = {};
  bool uses_doubles = false;
  /// The device macros that the source tests.
  std::vector<std::string> device_macros = {};
};

struct SourceInfo {
  /// The entry and all kernels. If the entry is open, each function that could be chosen.
  std::vector<FunctionInfo> functions;
  /// For the other functions that nothing calls, why they could not.
  std::vector<std::string> refusals;
  /// The compiler's, one after the other.
  std::string warnings;
  /// The paths of the files that it includes, directly or not.
  std::vector<std::string> included;
};

/// Whose macros a source sees.
struct InspectedFor {
  /// A device of the current context. Without one, no driver is needed.
  std::optional<std::size_t> device = std::nullopt;
  /// The kind of the nameless device that then stands in.
  DeviceKind kind = DeviceKind::gpu;
};

/// Throws SourceError.
OSSICLE_API SourceInfo inspect(const Source& source, const InspectedFor& target = {});

/// The same for a Snippet's source, in 32 bits: the entry, and `write_back` if there is one.
OSSICLE_API SourceInfo inspect_snippet(const Source& source, const InspectedFor& target = {});

/// Lets a source's text use `cfloat` or `cdouble`, with the operators and functions that C has for
/// complex numbers. Throws SourceError.
OSSICLE_API Source with_complex(const Source& source, Number part);

/// The structs that a source defines. Given to `Source::uses`, they stand in for OSSICLE_STRUCTs.
struct Structs {
  std::vector<Type> types;
  std::vector<std::string> included;
};
OSSICLE_API Structs structs_of(const Source& source);

}  // namespace ossicle::detail
