#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>
#include <boost/compute/lambda/placeholders.hpp>

#include "peers/filter/filter.hpp"
#include "peers/opencl.hpp"

namespace bench::filter {

Trial boost_compute(const std::shared_ptr<opencl::Device>& device, Data& data, Input<float>& x,
                    float limit) {
  namespace compute = boost::compute;
  using Iterator = compute::buffer_iterator<float>;
  const opencl::Buffer result = device->allocate(x.host().size_bytes());
  const auto count = std::make_shared<std::size_t>();
  return {
      [=, from = compute::buffer(device->buffer_of(x).get()), to = compute::buffer(result.get()),
       queue = compute::command_queue(device->queue()), size = data.size()]() mutable {
        *count = compute::copy_if(Iterator(from, 0), Iterator(from, size), Iterator(to, 0),
                                  compute::lambda::_1 < limit, queue)
                     .get_index();
        queue.finish();
      },
      [=, &data] {
        return *count == 0 ? Bytes() : device->read(result, *count * sizeof(float), data.scratch());
      }};
}

}  // namespace bench::filter
