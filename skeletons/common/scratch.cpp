#include "common/scratch.hpp"

namespace ossicle::skeletons {

std::shared_ptr<graph::Value> zeros(runtime::Device& device, const Type& type, std::size_t count) {
  std::shared_ptr<graph::Value> value = graph::Value::make(type, count);
  // The host could clear its own memory only once the kernels that last used it have ended.
  value->storage.keep_apart();
  const runtime::Region region =
      value->storage.prepare(&device, {0, count}, graph::Access::overwrite);
  runtime::clear(region);
  value->storage.wrote(region, {0, count});
  return value;
}

}  // namespace ossicle::skeletons
