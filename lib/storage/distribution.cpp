#include <ossicle/distribution.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ossicle/error.hpp>

#include "support/text.hpp"

namespace ossicle {

Distribution Distribution::block(std::vector<double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!(total > 0) || !std::isfinite(total) || std::ranges::min(weights) < 0) {
    throw ArgumentError(
        "Distribution::block: the weights must be finite and not negative, and not all be 0");
  }
  Distribution result;
  result.weights_ = std::move(weights);
  return result;
}

Distribution Distribution::single(std::size_t device) {
  Distribution result;
  result.kind_ = Kind::single;
  result.device_ = device;
  return result;
}

Distribution Distribution::copy() {
  Distribution result;
  result.kind_ = Kind::copy;
  return result;
}

bool Distribution::fits(std::size_t devices) const {
  return device_ < devices && (weights_.empty() || weights_.size() == devices);
}

std::vector<std::size_t> Distribution::part_sizes(std::size_t count, std::size_t devices) const {
  if (!fits(devices)) {
    throw ArgumentError(text("the context has ", count_of(devices, "device"), ", but ",
                             weights_.empty()
                                 ? text("the distribution is single(", device_, ')')
                                 : "the distribution has " + count_of(weights_.size(), "weight")));
  }
  std::vector<std::size_t> sizes(devices);
  if (kind_ == Kind::single) {
    sizes[device_] = count;
  } else if (weights_.empty()) {
    for (std::size_t d = 0; d < devices; ++d) sizes[d] = count / devices + (d < count % devices);
  } else {
    const long double total = std::accumulate(weights_.begin(), weights_.end(), 0.0L);
    long double so_far = 0;
    std::size_t begin = 0;
    for (std::size_t d = 0; d < devices; ++d) {
      so_far += weights_[d];
      const auto share = static_cast<std::size_t>(std::round(so_far / total * count));
      const std::size_t end = so_far == total ? count : std::min(share, count);
      sizes[d] = end - begin;
      begin = end;
    }
  }
  return sizes;
}

}  // namespace ossicle
