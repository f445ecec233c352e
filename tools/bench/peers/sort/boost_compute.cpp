#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/stable_sort_by_key.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

#include "peers/opencl.hpp"
#include "peers/sort/peers.hpp"

namespace bench::sorting {

namespace compute = boost::compute;

// It sorts in place. Restoring the input is not timed.
Trial boost_compute_sort(const Shared& records, const std::shared_ptr<opencl::Device>& device,
                         bool pairs) {
  const std::size_t bytes = records->size * sizeof(std::uint32_t);
  const opencl::Buffer keys = device->allocate(bytes);
  const opencl::Buffer values = pairs ? device->allocate(bytes) : keys;
  const auto run = [=] {
    using Iterator = compute::buffer_iterator<std::uint32_t>;
    compute::command_queue queue(device->queue());
    const compute::buffer key_buffer(keys.get());
    const compute::buffer value_buffer(values.get());
    const Iterator begin(key_buffer, 0);
    const Iterator end(key_buffer, records->size);
    if (pairs) {
      compute::stable_sort_by_key(begin, end, Iterator(value_buffer, 0), queue);
    } else {
      compute::sort(begin, end, queue);
    }
    queue.finish();
  };
  const auto result = [=] {
    device->read(keys, bytes, records->result.get());
    if (pairs) device->read(values, bytes, records->result.get() + records->size);
    return records->result_bytes(pairs ? 2 : 1);
  };
  const auto prepare = [=] {
    device->copy(device->buffer_of(records->keys), keys, bytes);
    if (pairs) device->copy(device->buffer_of(records->positions), values, bytes);
    device->finish();
  };
  return {run, result, prepare};
}

}  // namespace bench::sorting
