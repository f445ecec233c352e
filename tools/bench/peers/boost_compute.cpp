#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/algorithm/transform_reduce.hpp>
#include <boost/compute/function.hpp>
#include <boost/compute/functional/operator.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

#include <utility>

#include "formulas.hpp"
#include "peers/opencl.hpp"
#include "peers/peer.hpp"

namespace bench {
namespace {

namespace compute = boost::compute;

/// Boost.Compute's iterators do not keep their buffer alive.
struct Range {
  Range(const opencl::Buffer& memory, std::size_t size) : buffer(memory.get()), size(size) {}

  compute::buffer_iterator<float> begin() const { return {buffer, 0}; }
  compute::buffer_iterator<float> end() const { return {buffer, size}; }

  compute::buffer buffer;
  std::size_t size;
};

template <class Signature>
compute::function<Signature> function_of(const std::string& parameters, const char* formula) {
  return compute::make_function_from_source<Signature>(
      "formula", "float formula(" + parameters + ") { return " + formula + "; }");
}

class BoostCompute : public Peer {
 public:
  explicit BoostCompute(std::shared_ptr<opencl::Device> device)
      : device_(std::move(device)), queue_(device_->queue()) {}

  Trial map(Data& data) override {
    const auto function = function_of<float(float)>("float x", formula::SquarePlusOne::text);
    return array_trial(data, [this, function, x = range_of(data.x())](const Range& z) {
      compute::transform(x.begin(), x.end(), z.begin(), function, queue_);
    });
  }

  Trial saxpy(Data& data) override {
    const auto function = binary(formula::Saxpy::text);
    return array_trial(
        data, [this, function, x = range_of(data.x()), y = range_of(data.y())](const Range& z) {
          compute::transform(x.begin(), x.end(), y.begin(), z.begin(), function, queue_);
        });
  }

  Trial sum(Data& data) override {
    return value_trial([this, x = range_of(data.x())](float* total) {
      compute::reduce(x.begin(), x.end(), total, queue_);
    });
  }

  // transform_reduce, because inner_product on floats is orders of magnitude slower.
  Trial dot(Data& data) override { return sum_of(data, formula::Product::text); }
  Trial chain(Data& data) override { return sum_of(data, formula::Chain::text); }

  Trial scan_floats(Data& data) override { return scan<float>(data); }
  Trial scan_integers(Data& data) override { return scan<std::uint32_t>(data); }

 private:
  template <class T>
  Trial scan(Data& data) {
    return array_trial(data, [this, x = range_of(data.x())](const Range& z) {
      using Iterator = compute::buffer_iterator<T>;
      compute::inclusive_scan(Iterator(x.buffer, 0), Iterator(x.buffer, x.size),
                              Iterator(z.buffer, 0), queue_);
    });
  }

  static compute::function<float(float, float)> binary(const char* formula) {
    return function_of<float(float, float)>("float x, float y", formula);
  }

  Range range_of(Input<float>& input) { return {device_->buffer_of(input), input.host().size()}; }

  template <class Compute>
  Trial array_trial(Data& data, const Compute& work) {
    const std::size_t bytes = data.size() * sizeof(float);
    const opencl::Buffer result = device_->allocate(bytes);
    return {[this, work, z = Range(result, data.size())] {
              work(z);
              queue_.finish();
            },
            [this, result, bytes, &data] { return device_->read(result, bytes, data.scratch()); }};
  }

  template <class Compute>
  static Trial value_trial(const Compute& work) {
    const auto total = std::make_shared<float>();
    return {[=] { work(total.get()); }, [=] { return bytes_of(*total); }};
  }

  Trial sum_of(Data& data, const char* formula) {
    const opencl::Buffer result = device_->allocate(sizeof(float));
    return value_trial([this, function = binary(formula), x = range_of(data.x()),
                        y = range_of(data.y()), result, z = Range(result, 1)](float* total) {
      compute::transform_reduce(x.begin(), x.end(), y.begin(), z.begin(), function,
                                compute::plus<float>(), queue_);
      device_->read_value(result, sizeof(float), total);
    });
  }

  std::shared_ptr<opencl::Device> device_;
  compute::command_queue queue_;
};

}  // namespace

PeerList boost_compute_peers(const std::shared_ptr<opencl::Device>& device) {
  return {{"Boost.Compute", std::make_shared<BoostCompute>(device)}};
}

}  // namespace bench
