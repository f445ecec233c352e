#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <ossicle/ossicle.hpp>

namespace ossicle::test {

/// Skeletons for every test that does not need a function of its own. A new kernel costs about a
/// second to build, and new values and sizes cost nothing. The integer ones wrap around.
struct CommonSkeletons {
  CommonSkeletons();

  /// A Vector whose newest elements are on the current context's devices only.
  Vector<int> on_devices(const std::vector<int>& elements) const;

  /// `affine(x, a, b)` is a * x + b.
  const Map<int(int)>& affine;
  const Zip<int(int, int)>& subtract;
  /// `position(indices(n), a)` is a * i.
  const Map<int(Index)>& position;
  /// `gather(indices(n), table, last)` is table[last - i].
  const Map<int(Index)>& gather;
  /// `tally(x, out(bins), count)` adds one to bins[(uint)x % count].
  const Map<void(int)>& tally;
  /// Commutative, starting from 0.
  const Reduce<int(int)>& sum;
  /// Associative but not commutative, so that any change of order shows. It has no start value.
  const Reduce<int(int)>& compose;
  /// The same function as a Scan.
  const Scan<int(int)>& composing;

  const Zip<float(float, float)>& multiply;
  const Reduce<float(float)>& float_sum;
};

/// The same functions as plain loops.
namespace host {

std::vector<int> affine(std::vector<int> x, int a, int b);
std::vector<int> subtract(std::vector<int> x, const std::vector<int>& y);
std::vector<int> position(std::size_t size, int a);
std::vector<int> reversed(const std::vector<int>& x);
std::vector<int> tally(const std::vector<int>& x, std::vector<int> bins);
int sum(const std::vector<int>& x);
int compose(const std::vector<int>& x);
/// Exclusive with a start value, else inclusive.
std::vector<int> composing(std::vector<int> x, std::optional<int> start = std::nullopt);

}  // namespace host
}  // namespace ossicle::test
