#pragma once

#include "peers/peer.hpp"

// Each keeps the elements of `x` that are below `limit`, and ends with their number on the host.
namespace bench::filter {

Trial standard(Input<float>& x, float limit);
Trial boost_compute(const std::shared_ptr<opencl::Device>& device, Data& data, Input<float>& x,
                    float limit);
Trial cub_select(Data& data, Input<float>& x, float limit);

}  // namespace bench::filter
