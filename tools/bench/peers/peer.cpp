#include "peers/peer.hpp"

#include <exception>

#include "peers/opencl.hpp"

namespace bench {

Peers peers_on(const ossicle::DeviceInfo& device, std::vector<std::string>& remarks) {
  Peers peers;
  const auto add = [&](const Peers& more) { peers.insert(peers.end(), more.begin(), more.end()); };
  const auto opencl = std::make_shared<opencl::Device>(device);
  add(handwritten_peers(opencl));
  add(boost_compute_peers(opencl));
  if (device.kind == ossicle::DeviceKind::cpu) {
    add(host_peers());
    return peers;
  }
#ifdef OSSICLE_BENCH_CUDA
  try {
    add(cuda_peers(device.name, opencl->uuid()));
  } catch (const std::exception& error) {
    remarks.push_back(std::string("Without Thrust and CUB: ") + error.what());
  }
#else
  remarks.emplace_back("Without Thrust and CUB: built without nvcc");
#endif
  return peers;
}

}  // namespace bench
