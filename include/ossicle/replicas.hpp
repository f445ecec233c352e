#pragma once

#include <algorithm>
#include <cstddef>

#include <ossicle/container.hpp>
#include <ossicle/context.hpp>

namespace ossicle {

/// One copy of a container for each of the current context's devices. Unlike those of
/// `Distribution::copy`, they all start from the contents and stay apart from call to call.
///
///   Replicas bins(Vector<int>(256));
///   for (const auto& batch : batches) tally(batch, out(bins.all()));
///   int on_second_device = bins.of(1)[0];
template <class C>
class Replicas {
 public:
  explicit Replicas(const C& contents) : size_(contents.size()) {
    const std::size_t devices = Context::current().device_count();
    detail::Shape shape = array_of(contents).shape();
    (C::rank == 1 ? shape.columns : C::rank == 2 ? shape.rows : shape.planes) *= devices;
    array_of(all_).reset(shape);
    for (std::size_t d = 0; d < devices; ++d) {
      std::ranges::copy(contents.read(), all_.data() + d * size_);
    }
    all_.distribute(Distribution::block());
  }

  /// The copies, one after the other. As an extra argument, it shows each device its own.
  C& all() { return all_; }

  HostSpan<const typename C::value_type> of(std::size_t device) const {
    if (size_ > 0) detail::check_index("device", device, all_.size() / size_);
    return all_.read().subspan(device * size_, size_);
  }

 private:
  C all_;
  std::size_t size_;
};

}  // namespace ossicle
