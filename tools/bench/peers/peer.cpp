#include "peers/peer.hpp"

#include <exception>

#include "peers/opencl.hpp"

namespace bench {

Peers peers_on(const ossicle::DeviceInfo& device, std::vector<std::string>& remarks) {
  const auto opencl = std::make_shared<opencl::Device>(device);
  Peers peers{handwritten_peers(opencl), opencl, device.kind == ossicle::DeviceKind::cpu};
  const auto add = [&](const PeerList& more) {
    peers.list.insert(peers.list.end(), more.begin(), more.end());
  };
  add(boost_compute_peers(opencl));
  if (peers.host) {
    add(host_peers());
    return peers;
  }
#ifdef OSSICLE_BENCH_CUDA
  try {
    add(cuda_peers(device.name, opencl->uuid()));
    peers.cuda = true;
  } catch (const std::exception& error) {
    remarks.push_back(std::string("Without Thrust and CUB: ") + error.what());
  }
#else
  remarks.emplace_back("Without Thrust and CUB: built without nvcc");
#endif
  return peers;
}

}  // namespace bench
