#include <mpi.h>

#include <stdexcept>

#include "cluster/heat.hpp"
#include "peers/opencl.hpp"
#include "peers/stencil/stencil.hpp"

namespace bench::cluster {
namespace {

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

/// A rank's rows between ghost rows, where it has neighbours. Each step spoils one more of those.
class Plate {
 public:
  Plate(const ossicle::DeviceInfo& info, Heat heat, std::size_t depth)
      : device_(info), heat_(heat), depth_(depth), halos_(4 * depth * heat.side) {
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const auto start = [&](std::size_t r) {
      return heat.side / ranks * r + std::min(r, heat.side % ranks);
    };
    first_ = start(rank);
    own_ = start(rank + 1) - first_;
    if (heat.side / ranks < depth)
      throw std::runtime_error("the grid has too few rows for each rank");
    above_ = rank > 0 ? depth : 0;
    if (rank > 0) edges_.push_back({rank - 1, above_, 0});
    if (rank + 1 < ranks) edges_.push_back({rank + 1, above_ + own_ - depth, above_ + own_});

    const stencil::Problem local{1, own_ + edges_.size() * depth, heat.side, 1};
    cells_.resize(local.cells());
    for (std::size_t i = 0; i < cells_.size(); ++i)
      cells_[i] = Heat::start((first_ - above_) * heat.side + i);
    start_ = device_.allocate(local.cells() * sizeof(float));
    device_.write(start_, std::as_bytes(std::span(cells_)));
    for (opencl::Buffer& grid : grids_) grid = device_.allocate(local.cells() * sizeof(float));
    for (int k = 0; k < 2; ++k)
      steps_[k] = stencil::one_step(device_, local, grids_[k], grids_[1 - k]);
  }

  void reset() {
    device_.copy(start_, grids_[0], cells_.size() * sizeof(float));
    device_.finish();
  }

  void run() {
    for (std::size_t step = 0; step < heat_.steps; ++step) {
      if (step % depth_ == 0) exchange(grids_[step % 2].get());
      steps_[step % 2]();
    }
    device_.finish();
  }

  std::span<const float> result() {
    device_.read(grids_[heat_.steps % 2], cells_.size() * sizeof(float), cells_.data());
    return std::span(cells_).subspan(above_ * heat_.side, own_ * heat_.side);
  }

 private:
  struct Edge {
    int neighbour;
    std::size_t sent_row;
    std::size_t ghost_row;
  };

  void exchange(cl_mem grid) {
    const std::size_t count = depth_ * heat_.side;
    const std::size_t row = heat_.side * sizeof(float);
    std::vector<MPI_Request> requests(2 * edges_.size());
    for (std::size_t e = 0; e < edges_.size(); ++e) {
      float* sent = &halos_[2 * e * count];
      check(clEnqueueReadBuffer(device_.queue(), grid, CL_TRUE, edges_[e].sent_row * row,
                                depth_ * row, sent, 0, nullptr, nullptr));
      MPI_Irecv(sent + count, static_cast<int>(count), MPI_FLOAT, edges_[e].neighbour, 0,
                MPI_COMM_WORLD, &requests[2 * e]);
      MPI_Isend(sent, static_cast<int>(count), MPI_FLOAT, edges_[e].neighbour, 0, MPI_COMM_WORLD,
                &requests[2 * e + 1]);
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    for (std::size_t e = 0; e < edges_.size(); ++e) {
      check(clEnqueueWriteBuffer(device_.queue(), grid, CL_FALSE, edges_[e].ghost_row * row,
                                 depth_ * row, &halos_[(2 * e + 1) * count], 0, nullptr, nullptr));
    }
  }

  opencl::Device device_;
  Heat heat_;
  std::size_t depth_;
  std::size_t first_ = 0;
  std::size_t own_ = 0;
  std::size_t above_ = 0;
  std::vector<Edge> edges_;
  std::vector<float> halos_;
  std::vector<float> cells_;
  opencl::Buffer start_;
  std::array<opencl::Buffer, 2> grids_;
  std::array<opencl::Launch, 2> steps_;
};

}  // namespace

Contender handwritten(const ossicle::DeviceInfo& device, Heat heat, std::size_t depth) {
  const auto plate = std::make_shared<Plate>(device, heat, depth);
  return {[=] { plate->reset(); }, [=] { plate->run(); }, [=] { return plate->result(); }};
}

}  // namespace bench::cluster
