#pragma once

#include <string_view>

#include "ir/pipeline.hpp"

namespace ossicle::graph {

/// A skeleton's kernel. Each is a constant, so its address identifies it.
struct KernelFile {
  const char* name;
  /// The building blocks that it uses, then its own file.
  std::array<const std::string_view*, 9> texts;
  /// What its planner sets by name. The kernel has each number as a `ulong`, and each buffer for
  /// `OSC_AT`.
  std::array<const char*, 9> buffers = {};
  std::array<const char*, 14> numbers = {};
  /// For a kernel that tells its hooks where they are: defines `osc_spot`, before the hooks.
  const std::string_view* spot = nullptr;
};

/// A macro for the kernel, such as a tile's size. It must not depend on a call's values, and on its
/// sizes only by a few classes.
struct Define {
  const char* name;
  std::size_t value;
};

/// A kernel as plain data. Its text is made from this alone, its arguments follow `parameters`, and
/// its key is all of its bytes; so none of the three can disagree with another.
struct Description {
  static constexpr std::uint16_t none = UINT16_MAX;

  using Port = Pipeline::Port;

  /// An element type that no function need declare.
  struct Layout {
    explicit Layout(const Type& type);

    std::uint64_t size;
    std::uint32_t alignment;
    Number number;
    /// 0 unless it is built in.
    std::uint8_t lanes;
    std::uint16_t floats;
  };

  /// One application of a function, with extras of its own.
  struct Use {
    const Code* code;
    /// Where it notes a failed check.
    std::uint32_t record;
    /// The groups of its premises that hold, one bit each.
    std::uint32_t premises;
  };

  struct Parameter {
    enum class Kind : std::uint8_t {
      number,
      buffer,
      restricted_buffer,
      constant_buffer,
      element,  ///< one in a buffer; `detail` is one more than its Number, if it is one
      value,    ///< of `size` bytes
      local,
      handle,    ///< an image or a sampler
      computed,  ///< no argument at all: the result of the scalars' stage `size`
    };

    /// The name is made of this, `index`, `member` and, for a number, `detail`.
    const char* stem;
    Kind kind;
    std::uint8_t detail = 0;
    std::uint16_t index = none;
    std::uint16_t member = none;
    std::uint16_t size = 0;
  };

  /// The form of a view's index map, whose numbers are arguments.
  struct Mapping {
    /// The stride along the last axis.
    enum class Stride : std::uint8_t { none, one, any };

    /// 0 for what is no view.
    std::uint8_t axes = 0;
    Stride stride = Stride::one;
    /// Its axes are the rows and columns that the kernel knows.
    bool is_located = false;
    bool unused = false;
  };

  /// See Pipeline.
  struct Hook {
    struct Leaf {
      enum class Kind : std::uint8_t { stored, filled, position, point, slot };

      Layout layout;
      Kind kind;
      bool unused = false;
      std::uint16_t slot = none;
      Mapping mapping = {};
    };
    struct Sink {
      Port from;
      std::uint16_t slot = none;
      Mapping mapping = {};
    };
    struct Stage {
      std::uint16_t use;
      std::uint16_t selects;
    };
    struct Result {
      Layout layout;
      Port from;
      /// It has the type of this parameter of its function, or else only a layout.
      std::uint16_t parameter;
    };
    struct Fold {
      Port from;
      std::uint16_t use;
      std::uint16_t flags;
      bool commutative;
      bool has_start;
    };

    SmallVector<Leaf> leaves;
    SmallVector<Stage> stages;
    /// Those of one stage after another.
    SmallVector<Port, 8> inputs;
    SmallVector<Sink> sinks;
    SmallVector<Result, 2> results;
    SmallVector<Fold, 2> folds;
  };

  /// See Chain.
  struct Slot {
    Layout layout;
    /// The use that gives it its type, as that of this parameter or result; or none.
    std::uint16_t use = none;
    std::uint16_t member = 0;
    std::uint16_t is_result = 0;
    std::uint16_t is_in_memory = 0;
  };
  struct Joint {
    std::uint16_t use;
    std::uint16_t constants;
  };

  struct Head {
    const KernelFile* file;
    const std::string* glue;
    /// That of the call which is being run.
    const Code* lead;
    std::uint32_t pack;
    /// The first uses, which the kernel calls itself. A second function follows them.
    std::uint8_t own_uses;
    bool has_second;
    bool has_start;
    bool has_fills;
    bool has_load;
    bool has_store;
    /// The store hook is given elements of the first input, not the function's results.
    bool passes_input;
    /// One work-item runs each function once.
    bool is_called_once;
    bool gpu;
    bool ptx;
    bool threads;
    bool doubles;
    /// See `KernelSpec`.
    bool packs_cross_rows;
    bool gives_sums;
    std::uint8_t most_registers;
    std::array<bool, 5> unused = {};
  };

  Head head;
  SmallVector<Define, 8> defines = {};
  SmallVector<Use> uses = {};
  SmallVector<Parameter, 16> parameters = {};
  /// What every work-item computes first. Its leaves have one element.
  Hook scalars = {};
  /// Without a load hook, it still has the call's inputs as results.
  Hook load = {};
  Hook store = {};
  std::vector<Slot> slots = {};
  std::vector<Joint> joints = {};
  std::vector<Hook> steps = {};

  /// The hook that feeds folds, or else one that does not.
  const Hook& folding() const {
    return !steps.empty() ? steps.back() : load.folds.empty() ? store : load;
  }

  using Key = SmallVector<char, 1024>;
  Key key() const;
};

/// The stems of parameters. `index` is a leaf, sink or fold, or else a use; `member` is then one of
/// its function's parameters. For a view, it counts the numbers of its map: the offset, and then
/// each axis's extent and stride.
namespace stems {

struct OfHook {
  const char* leaf;
  const char* sink;
  const char* first;
  const char* rows;
  const char* columns;
};
inline constexpr OfHook scalars{"osc_scalar_leaf", "", "", "", ""};
inline constexpr OfHook load{"osc_leaf", "osc_sink", "osc_first", "osc_rows", "osc_columns"};
inline constexpr OfHook store{"osc_store_leaf", "osc_store_sink", "osc_store_first",
                              "osc_store_rows", "osc_store_columns"};
/// Those of a chain's step. Needs the Lock.
const OfHook& step(std::size_t number);

inline constexpr const char* extra = "osc_extra";
/// The bytes behind a pointer of a function with checks.
inline constexpr const char* extra_bytes = "osc_bytes";
/// The sizes of a view, counted from 1 by `detail`.
inline constexpr const char* extra_size = "osc_size";
inline constexpr const char* start = "osc_start";
inline constexpr const char* fill = "osc_fill";

}  // namespace stems
}  // namespace ossicle::graph
