#pragma once

#include "function/function.hpp"
#include "snippet/match.hpp"

namespace ossicle::skeletons {

/// What a wrapper depends on, beyond its pass.
struct Layout {
  /// The snippet runs over rows and columns.
  bool is_grid = false;
  SmallVector<Use, 8> uses;

  bool operator==(const Layout&) const = default;
};

/// Where an argument of a wrapper comes from.
struct Feed {
  enum class Part : std::uint8_t {
    indices,
    extents,
    value,
    elements,
    sizes,
    details,
    detail,
    block
  };

  Part part;
  std::size_t slot = 0;
};

/// A snippet's function as that of a Zip. With `P` stored as halves,
///
///   void func(real3* P, real3 v, real_ramp speed);
/// gets the entry
///   osc_results osc_snippet(ushort3 P, float3 v, global void* speed, long4 osc_sizes2, ...) {
///     real3 osc_0 = vloada_half3(0, &P);
///     const real_ramp osc_2 = {speed, ..., osc_sizes2.x, ...};
///     func(&osc_0, v, osc_2);
///     vstorea_half3(osc_0, 0, &osc_outputs.osc_0);
///     return osc_outputs;
///   }
struct Wrapper {
  std::shared_ptr<const graph::Function> function;
  /// The slots that receive the results.
  std::vector<std::size_t> outputs;
  /// For the inputs, and then the extras.
  std::vector<Feed> feeds;

  /// Values that are too many for a kernel's arguments travel in one buffer, at these offsets.
  std::vector<std::pair<Feed, std::size_t>> in_block;
  std::size_t block_bytes = 0;
  /// That of the last call.
  std::optional<Contents> block;
};

/// What all passes of a snippet are made from.
struct Origin {
  Source source;
  std::string over;
  Precision precision;
  rewriter::Files included = {};
};

Wrapper wrap(const Origin& origin, const Pass& pass, const Layout& layout);

}  // namespace ossicle::skeletons
