#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "data.hpp"
#include "trial.hpp"

namespace ossicle {
struct DeviceInfo;
}

namespace bench {

/// Conjugate-gradient steps from zero, for the first `cells()` of `Data::x` as right-hand side.
struct Poisson {
  std::size_t side;
  std::size_t iterations;

  std::size_t cells() const { return side * side; }
};

/// Another way to do the rows' work. A peer overrides what it offers. It allocates outputs and
/// scratch before it returns the Trial, and starts outputs as NaN, so that no earlier result
/// passes.
class Peer {
 public:
  virtual ~Peer() = default;

  virtual Trial copy(Data& /*data*/) { return {}; }
  virtual Trial map(Data& /*data*/) { return {}; }
  virtual Trial saxpy(Data& /*data*/) { return {}; }
  virtual Trial sum(Data& /*data*/) { return {}; }
  virtual Trial compose_in_order(Data& /*data*/) { return {}; }
  virtual Trial dot(Data& /*data*/) { return {}; }
  virtual Trial chain(Data& /*data*/) { return {}; }
  virtual Trial scan_floats(Data& /*data*/) { return {}; }
  /// Takes the bits of `Data::x` as unsigned integers.
  virtual Trial scan_integers(Data& /*data*/) { return {}; }
  virtual Trial conjugate_gradient(Data& /*data*/, Poisson /*problem*/) { return {}; }
  virtual Trial upload(Data& /*data*/) { return {}; }
  /// The work of `map` in `calls` equal pieces, each with its own buffers, before one wait.
  virtual Trial enqueue_maps(Data& /*data*/, std::size_t /*calls*/) { return {}; }
};

struct NamedPeer {
  std::string name;
  std::shared_ptr<Peer> peer;
};
using PeerList = std::vector<NamedPeer>;

namespace opencl {
class Device;
}

#ifdef OSSICLE_BENCH_CUDA
inline constexpr bool built_with_cuda = true;
#else
inline constexpr bool built_with_cuda = false;
#endif

/// What can run beside Ossicle on one device. A family of rows whose peers are its own enters them
/// with `Contest::against(name, set_up)`, CUDA's under `if constexpr (built_with_cuda)`.
struct Peers {
  PeerList list;
  std::shared_ptr<opencl::Device> opencl;
  /// The device is the host's processor.
  bool host = false;
  /// The device is CUDA's current one.
  bool cuda = false;
};

/// Adds a remark for the peers that should run on this device, but cannot.
Peers peers_on(const ossicle::DeviceInfo& device, std::vector<std::string>& remarks);

PeerList handwritten_peers(const std::shared_ptr<opencl::Device>& device);
PeerList boost_compute_peers(const std::shared_ptr<opencl::Device>& device);
PeerList host_peers();
/// Throws if CUDA does not see the device. The UUID tells apart devices of one name.
PeerList cuda_peers(const std::string& name, const std::string& uuid);

}  // namespace bench
