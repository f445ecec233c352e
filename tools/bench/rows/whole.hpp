#pragma once

#include <functional>
#include <memory>

#include "peers/fused.hpp"
#include "reference.hpp"
#include "rows/ours.hpp"
#include "rows/unfused.hpp"
#include "uniform.hpp"

// What the rows of whole programs have in common.
namespace bench {

using SharedInput = std::shared_ptr<Input<float>>;
using SharedMatrix = std::shared_ptr<const ossicle::Matrix<float>>;

template <class Element>
SharedInput tabulate(std::size_t size, const Element& element) {
  return tabulated<float>(size, element);
}

/// `element(i, random)` with a random float in [0, 1), also for more elements than `data` has.
template <class Element>
SharedInput tabulate_random(Data& data, std::size_t size, const Element& element) {
  Data larger(size);
  const float* even = uniform(size <= data.size() ? data : larger).data();
  return tabulate(size, [&](std::size_t i) { return element(i, even[i]); });
}

/// From the first elements of `input`, in the current context.
inline SharedMatrix new_matrix(const Input<float>& input, programs::Plate plate) {
  return std::make_shared<const ossicle::Matrix<float>>(
      plate.rows, plate.columns, new_vector<float>(input.host().first(plate.cells())));
}

inline constexpr const char* hand_fused = "hand-fused OpenCL";

/// Enters Ossicle with and without fusion, each with a Trial from `ours`, and the hand-fused peer.
inline Contest entered(Contest contest, const std::function<Trial()>& ours,
                       const std::function<Trial()>& by_hand) {
  contest.ours = ours();
  contest.peers = {{hand_fused, by_hand}, unfused(ours)};
  return contest;
}

}  // namespace bench
