#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <ossicle/prototype.hpp>
#include <ossicle/source.hpp>

#include "rewriter/fault.hpp"
#include "support/types.hpp"

namespace ossicle::rewriter {

/// Stands for the module's prefix wherever generated code names one of its symbols.
inline constexpr char prefix_mark = '\x01';
/// In a hand-written kernel's module, the place for what declares the kernel's parameters.
inline constexpr std::string_view interface_mark = "\n// osc_interface\n";
/// Comes before a hand-written kernel's name in the program that is built.
inline constexpr const char* kernel_prefix = "osc_kernel_";

struct Place {
  std::string file;
  int line = 0;
  int column = 0;
};

/// A type as the entry function declares it.
struct Declared {
  /// The value's type; for a pointer, view, window or line, the elements'.
  Type type;
  /// As the user wrote it, for messages.
  std::string spelling;
  /// For generated code: the declared type, unless it is a pointer, with prefix marks.
  std::string code;
  /// It is the definition that OSSICLE_STRUCT provided.
  bool provided = false;
};

struct Parameter : Declared {
  enum class Kind : std::uint8_t {
    value,
    global,
    constant,
    local,
    view,
    window,
    line,
    image,  ///< `code` is such as `read_only image2d_t`
    sampler,
  };

  Kind kind = Kind::value;
  int view_rank = 0;
  /// For generated code: the elements of a window or line.
  std::string element_code;
  std::string name;
  Place place;
  /// False only if it is proved that nothing writes through it.
  bool written = false;
  /// For an image: the functions that read or write its pixels, such as `read_imagef`.
  std::vector<std::string> accessors;
  /// It is a hand-written kernel's `restrict` pointer.
  bool restricted = false;

  bool is_pointer() const {
    return kind == Kind::global || kind == Kind::constant || kind == Kind::local;
  }
};

/// What running the entry function may involve, its helpers included.
struct Effects {
  bool side_effects = false;
  bool work_items = false;
  bool loops = false;
  /// It computes where to read, so that a value that it does not expect may make it fault.
  bool indexes = false;
  bool floats = false;
  bool halves = false;
  /// For the sake of vector code; see `redirect_maths`.
  bool wants_inlining = false;
  /// A rough count of simple operations.
  std::size_t cost = 0;
};

/// The bytes of private memory that the entry function takes; see `measure_frames`.
struct Frames {
  /// Its variables with those of its helpers: along one chain of calls, and for all calls.
  std::size_t deepest = 0;
  std::size_t inlined = 0;
  /// Its arguments and its result.
  std::size_t elements = 0;
};

/// Where a function reads its windows.
struct WindowReads {
  /// One direction from the cell.
  struct Side {
    /// No read goes further; empty if that could not be shown.
    std::optional<std::int64_t> bound = 0;
    /// The furthest read whose offset is a known number.
    std::int64_t known = 0;
    Place known_at;
  };

  /// The number of offsets that `at` is given, or 0 if it is never called.
  int rank = 0;
  /// Before and after the cell, along x, y and z.
  std::array<std::array<Side, 2>, 3> sides;
  Place unbounded_at;
  /// The number of reads for one cell, if all offsets are constants once loops are unrolled.
  std::optional<std::size_t> count = 0;
  /// A hint for prefetching: where the entry function itself first reads an input, by the inputs'
  /// numbers. Each window of an array counts as an input.
  std::map<std::int64_t, std::array<std::int64_t, 3>> first_offsets;
  /// Another: the inputs that it also reads at the cell itself, after a read elsewhere.
  std::set<std::int64_t> read_again;
};

/// What a hand-written kernel asks of its launch.
struct KernelNeeds {
  /// From `reqd_work_group_size`.
  std::optional<std::array<std::size_t, 3>> group_size;
  /// The size of its `__local` variables.
  std::size_t local_bytes = 0;
};

/// A place where a function may fail while it runs.
struct Site {
  Place place;
  /// What is indexed there, or the function that ends there. It may have no name.
  std::string subject;
};

enum class Axis : std::uint8_t { flat, columns, rows, planes };

/// That a container is long enough for some accesses, which then need no checks.
struct Premise {
  /// Positions must stay this far below the largest `int`.
  static constexpr std::int64_t margin = 1 << 20;

  /// A parameter of the entry. Its length is that along the axis, or for a pointer in elements of
  /// so many bytes.
  std::size_t container = 0;
  Axis axis = Axis::flat;
  std::size_t element_bytes = 0;
  /// It must be at least `more`, plus the number of positions along an axis if there is this
  /// parameter. That must then be given positions.
  std::int64_t more = 0;
  std::optional<std::size_t> position = {};
  Axis position_axis = Axis::flat;
  /// Those of one group count only together.
  unsigned group = 0;

  bool operator==(const Premise&) const = default;
};

/// What a function with checks needs from its kernel. Its entry takes further arguments: the bytes
/// behind each of its pointers, and then an `osc_check_channel`.
struct Checks {
  /// A failure names one by its number, counted from 1.
  std::vector<Site> sites;
  /// The memory that takes bad accesses.
  std::size_t global_spare_bytes = 0;
  std::size_t local_spare_bytes = 0;
  std::vector<Premise> premises = {};
  /// There is an `osc_check_twice` to call in place of the entry; see `Channel`.
  bool runs_twice = false;
};

/// The entry reads some containers only at the row of a position; see `find_row_tables`.
struct RowTables {
  /// The entry's parameters.
  std::size_t position = 0;
  std::vector<std::size_t> tables;
  /// The source with their elements as parameters, right after the position.
  std::string text;
};

/// All that Ossicle knows of a source. No Clang object outlives the parse.
struct Module {
  /// The source with macros and includes expanded and a prefix mark before each of its symbols.
  /// It defines no macro, so any number of modules can stand in one program.
  std::string code;
  std::string entry;
  Place place;
  Declared result;
  /// If the result is a struct: each member's type for generated code; empty if it has no name.
  std::vector<std::string> member_codes;
  std::vector<Parameter> parameters;
  Effects effects;
  Frames frames;
  WindowReads reads;
  bool doubles = false;
  bool commutative = false;
  /// All that the entry does is to add two of its parameters.
  bool is_plain_sum = false;
  /// Shows that the entry is not associative, in words for a message. Empty proves nothing.
  std::string counterexample;
  /// The entry takes a last argument of type `osc_item`; see `transfer_work_item`.
  bool takes_item = false;
  /// See `redirect_maths`.
  bool takes_far = false;
  /// Empty if no check is left in the code.
  std::optional<Checks> checks;
  /// The device macros that the source names. If there are any, it depends on the device.
  std::vector<std::string> tested_macros;
  /// Set if the entry is a hand-written kernel.
  std::optional<KernelNeeds> kernel;
  std::optional<RowTables> row_tables;
};

/// The included files by path, so that a later parse sees what the first one saw.
using Files = std::map<std::string, std::string>;

/// Device macros by name. One without a value is not defined on this device.
using Macros = std::map<std::string, std::optional<std::string>>;

/// `bin` is a Histogram's function; see `flag_misfits`.
enum class Entry : std::uint8_t { function, kernel, bin };

/// Parses, checks and rewrites a source. `visible` are the structs that it can use without defining
/// them, and `device` the device macros. Throws SourceError.
Module rewrite(const Source& source, const std::vector<const Type*>& visible, const Macros& device,
               Files& files, Entry kind = Entry::function);

/// What a parse of a whole program finds.
struct Survey {
  std::vector<std::string> kernels;
  std::string warnings;
};

/// Both throw SourceError.
Survey survey(const Source& source, const Macros& device, Files& files);
Prototype read_prototype(const Source& source, const Macros& device);

/// The driver's macros that a source sees at construction, when there is no device yet.
const Macros& typical_device();

/// Replaces the prefix marks.
std::string with_prefix(std::string_view code, std::string_view prefix);

[[noreturn]] void refuse(const Place& place, const std::string& message);

}  // namespace ossicle::rewriter
