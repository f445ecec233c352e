#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <ossicle/detail/inspect.hpp>
#include <ossicle/detail/into.hpp>
#include <ossicle/detail/signature.hpp>
#include <ossicle/error.hpp>

// All operations, for fronts that learn their types at run time. A front picks an Operation, fills
// in a Request, and gets the results' types and a call:
//
//   const Prepared sum = prepare(operation("reduce.rows"),
//                                {.function = entry_of(add), .inputs = {{&matrix.type(), 2}}});
//   Array totals = sum.results[0].empty();
//   sum.call(std::array{writing(totals, true)}, std::array{reading(matrix)});
//
// Each skeleton describes its operations in `registration.cpp` in its folder.
namespace ossicle::detail::registry {

/// A copy that is never destroyed, as pending calls and caches need. Equal types share it.
OSSICLE_API const Type& interned(const Type& type);

/// The function does not have the form that the operation needs.
class OSSICLE_API FormError : public SourceError {
 public:
  using SourceError::SourceError;
};

/// An option is missing, unknown or out of range, or does not go with the rest of the request.
class OSSICLE_API OptionError : public ArgumentError {
 public:
  using ArgumentError::ArgumentError;
};

/// The function was left out, but is needed. A front can add how to give one.
class OSSICLE_API MissingFunction : public OptionError {
 public:
  using OptionError::OptionError;
};

using Parameter = FunctionInfo::Parameter;

/// A source with the function that is its entry.
struct Entry {
  Source source;
  FunctionInfo info;
  /// The files that the source includes.
  std::vector<std::string> included = {};
};

/// The one function of a source that a skeleton could take. Throws SourceError, which ends with
/// the front's advice if there are several functions or only kernels.
OSSICLE_API Entry entry_of(const Source& source, std::string_view if_several = "name one",
                           std::string_view if_kernel = "A Program takes kernels");

/// One parameter for each argument: an array of windows becomes that many windows.
OSSICLE_API std::vector<Parameter> spread(std::span<const Parameter> parameters);

/// What an operation asks of its function.
struct Form {
  /// `element` is the type of the first parameter, and `anything` may be void.
  enum class Gives : std::uint8_t { anything, value, element, truth, integer };

  /// Such as `T f(T a, T b)`. Empty if the operation takes no function.
  std::string_view spelling = {};
  /// The fewest before the extras.
  std::size_t parameters = 0;
  Gives gives = Gives::value;
  /// The kind of those parameters. Among windows there may be plain values.
  Parameter::Kind reads = Parameter::Kind::value;
  /// The first two parameters have one type.
  bool alike = false;
  bool optional = false;
};

/// Throws FormError, which shows the function beside `wanted`.
[[noreturn]] OSSICLE_API void refuse(const Entry& function, std::string_view wanted);

struct Input {
  /// With `function`, they are what the function's next parameter takes.
  enum class Elements : std::uint8_t { function, any, numbers, integers };
  /// Inputs with `common` extents have one shape, and may be positions in place of containers. A
  /// `transposed` one has a row for each column of the first input.
  enum class Extents : std::uint8_t { common, own, transposed };

  std::string_view name;
  Elements elements = Elements::function;
  Extents extents = Extents::common;
  int least_rank = 0;
  int most_rank = std::numeric_limits<int>::max();
};

struct Option {
  enum class Kind : std::uint8_t {
    flag,
    promise,  ///< a flag that only turns off a check
    count,
    repetitions,  ///< a count of runs of the same kernels
    choice,
    value,  ///< its type follows from the function or the inputs
    function,
  };

  std::string_view name;
  Kind kind;
  std::string_view help;
  bool required = false;
  /// For a count that is required, one that real work might have.
  std::size_t typical = 0;
  std::size_t most = std::numeric_limits<std::size_t>::max();
  std::vector<std::string> choices = {};
};

/// Gives a value's bytes once its type is known.
using Converter = std::function<std::vector<std::byte>(const Type&)>;
/// What an option is set to: nothing for a flag, and for a choice its place in the list.
using Setting = std::variant<std::monostate, std::size_t, Converter, Entry>;

/// An input, less its extents and contents.
struct Operand {
  const Type* type;
  /// 0 for a single value. Above 3, the axes before the last two together make an Array's planes.
  int rank;
  /// For messages; by default the Input's.
  std::string name = {};
};

struct OSSICLE_API Request {
  std::optional<Entry> function = {};
  std::vector<Operand> inputs = {};
  std::map<std::string, Setting, std::less<>> settings = {};
  /// What the front's users write before an option's name, for messages.
  std::string option_prefix = {};

  bool has(std::string_view option) const { return settings.contains(option); }
  /// Of a count or a choice.
  std::optional<std::size_t> count(std::string_view option) const;
  /// Empty if the option is not set.
  std::vector<std::byte> value(std::string_view option, const Type& type) const;
  /// From the inputs to the function's result, or with `tuple` to the members of its struct.
  Signature signature(bool tuple) const;
};

struct OSSICLE_API Result {
  const Type* type;
  int rank;
  /// The input whose shape it has.
  std::optional<std::size_t> like = {};
  /// It replaces that input, which is also passed as the output.
  bool in_place = false;

  /// A new container for it.
  Array empty() const;
};

/// A skeleton that is constructed. It can be called any number of times, and by any thread.
struct Prepared {
  std::vector<Result> results;
  /// Takes an output for each result. The arguments are inputs of the requested types and ranks,
  /// and then the extras.
  std::function<void(Arguments outputs, Arguments arguments)> call;
  /// The parameters that need an extra argument, in the arguments' order.
  std::vector<Parameter> extras = {};
};

struct OSSICLE_API Operation {
  /// Such as `reduce`, or `reduce.rows` for a variant.
  std::string_view name;
  std::string_view help;
  Form form = {};
  std::vector<Input> inputs;
  /// Any number of inputs like the last may follow.
  bool more_inputs = false;
  std::vector<Option> options = {};
  /// Gets a request that fits all of the above, with interned types. It leaves the extras of the
  /// request's function to `prepare`.
  Prepared (*construct)(const Request&);

  const Input& input(std::size_t k) const { return k < inputs.size() ? inputs[k] : inputs.back(); }
  /// Null if it has none of that name.
  const Option* option(std::string_view option_name) const;
};

/// By name.
OSSICLE_API const std::vector<Operation>& operations();
/// Throws ArgumentError if there is none.
OSSICLE_API const Operation& operation(std::string_view name);

/// The fewest inputs that the request's function can do with.
OSSICLE_API std::size_t least_inputs(const Operation& operation, const Request& request);

/// Checks the options and the function alone, for a front that has yet to load the inputs.
OSSICLE_API void check(const Operation& operation, const Request& request);

/// Checks all that can be known before the call. Throws SourceError or ArgumentError.
OSSICLE_API Prepared prepare(const Operation& operation, Request request);

// The rest is for the skeletons' descriptions.

/// A global of this type adds operations. A program that never asks for them never makes them.
class Registration {
 public:
  explicit Registration(std::vector<Operation> (*describe)()) noexcept;

 private:
  friend const std::vector<Operation>& operations();

  std::vector<Operation> (*describe_)();
  const Registration* next_;
};

/// The untyped base of a skeleton, with what its template would use made public.
template <class Base>
struct Opened : Base {
  template <class... Given>
  explicit Opened(const Given&... given) : Base(given...) {}
  using Base::run;
};

inline constexpr Form fold_form{
    .spelling = "T f(T a, T b)", .parameters = 2, .gives = Form::Gives::element, .alike = true};

bool fits(const FunctionInfo& function, const Form& form);

Option associative_option();
Option bins_option();
Option start_option();
Option tuple_option();

inline constexpr Input offsets_input{"offsets", Input::Elements::integers, Input::Extents::own, 1,
                                     1};

/// For the call of an operation whose second input is `offsets_input`: takes that out of the
/// arguments. A value in its place is a Segmentation, which spares the check.
Segmentation take_segments(std::vector<Argument>& arguments);

/// Null for no value, as the skeletons take it.
inline const void* pointer_to(const std::vector<std::byte>& value) {
  return value.empty() ? nullptr : value.data();
}

/// A result of each type, in the shape of the first input.
std::vector<Result> like_first_input(const Request& request, std::span<const Type* const> types);

/// The call of a skeleton that needs nothing but `run(outputs, arguments)`.
template <class Base>
auto running(const Opened<Base>& skeleton) {
  return [=](Arguments outputs, Arguments arguments) { skeleton.run(outputs, arguments); };
}

}  // namespace ossicle::detail::registry
