#include <algorithm>

#include "peers/filter/filter.hpp"

namespace bench::filter {

Trial standard(Input<float>& x, float limit) {
  const std::span<const float> all = x.host();
  const auto kept = untouched<float>(all.size());
  const auto end = std::make_shared<float*>();
  return {[=] {
            *end = std::copy_if(all.begin(), all.end(), kept.get(),
                                [limit](float v) { return v < limit; });
          },
          [=] { return std::as_bytes(std::span(kept.get(), *end)); }};
}

}  // namespace bench::filter
