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
  std::array<const char*, 8> buffers = {};
  std::array<const char*, 14> numbers = {};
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

  /// See Pipeline.
  struct Hook {
    struct Leaf {
      enum class Kind : std::uint8_t { stored, filled, position, point };

      Layout layout;
      Kind kind;
      std::array<std::uint8_t, 7> unused = {};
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
    SmallVector<Port> sinks;
    SmallVector<Result, 2> results;
    SmallVector<Fold, 2> folds;
  };

  struct Head {
    const void* hardware;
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
    bool doubles;
    bool unused = false;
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

  using Key = SmallVector<char, 1024>;
  Key key() const;
};

/// The stems of parameters. `index` is a leaf, sink or fold, or else a use; `member` is then one of
/// its function's parameters.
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

inline constexpr const char* extra = "osc_extra";
/// The bytes behind a pointer of a function with checks.
inline constexpr const char* extra_bytes = "osc_bytes";
/// The sizes of a view, counted from 1 by `detail`.
inline constexpr const char* extra_size = "osc_size";
inline constexpr const char* start = "osc_start";
inline constexpr const char* fill = "osc_fill";

}  // namespace stems
}  // namespace ossicle::graph
