#include <boost/compute/algorithm/reduce_by_key.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

#include "peers/keyed/keyed.hpp"
#include "peers/opencl.hpp"

namespace bench::keyed {

Trial boost_compute(Data& data, const std::shared_ptr<Work>& work,
                    const std::shared_ptr<opencl::Device>& device) {
  namespace compute = boost::compute;
  const std::size_t size = data.size();
  const opencl::Buffer keys = device->buffer_of(work->keys), x = device->buffer_of(data.x());
  const opencl::Buffer run_keys = device->allocate(size * sizeof(int));
  const opencl::Buffer sums = device->allocate(size * sizeof(float));
  const auto runs = std::make_shared<std::size_t>();
  return {[=] {
            using Ints = compute::buffer_iterator<int>;
            using Floats = compute::buffer_iterator<float>;
            compute::command_queue queue(device->queue());
            const compute::buffer in_keys(keys.get()), in(x.get());
            const compute::buffer out_keys(run_keys.get()), out(sums.get());
            *runs = compute::reduce_by_key(Ints(in_keys, 0), Ints(in_keys, size), Floats(in, 0),
                                           Ints(out_keys, 0), Floats(out, 0), queue)
                        .first.get_index();
            queue.finish();
          },
          [=] {
            device->read(sums, *runs * sizeof(float), work->resize_result(*runs));
            device->read(run_keys, *runs * sizeof(int), work->result.data());
            return Bytes(work->result);
          }};
}

}  // namespace bench::keyed
