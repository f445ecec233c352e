#include "runtime/turns.hpp"

#include <set>

#include "runtime/hardware.hpp"
#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

std::set<std::pair<Digest, std::size_t>>& names_in_use() {
  static auto* const names = new std::set<std::pair<Digest, std::size_t>>;
  return *names;
}

}  // namespace

Turns::Name::Name(const Digest& key) : held_(key, 0) {
  while (!names_in_use().insert(held_).second) ++held_.second;
}

Turns::Name::~Name() { names_in_use().erase(held_); }

std::string Turns::Name::declaration() const {
  return text("\ntypedef int osc_copy_", to_hex(held_.first), '_', held_.second, ";\n");
}

Turns::Copy::Copy(Device& device, const KernelSource& source, Building how)
    : name(key_of(device.hardware(), source)),
      kernel(build_kernel(device, source, how, name.declaration())) {}

Turns::Turns(Device& device, KernelSource source) : source_(std::move(source)) {
  copies_.emplace_back(device, source_, Building::unlocked);
  arguments_.resize(first().getInfo<CL_KERNEL_NUM_ARGS>());
}

void Turns::remember(std::size_t index, std::size_t size, const void* value) {
  Argument& argument = arguments_.at(index);
  argument.size = size;
  if (value != nullptr) argument.bytes.emplace(static_cast<const char*>(value), size);
}

Turns::Copy& Turns::copy_that_is_free(Device& device) {
  const auto is_free = [&](const Copy& copy) {
    return copy.last.queue == &device.queue() || copy.last.passed();
  };
  Copy& usual = copies_.front();
  if (is_free(usual)) return usual;
  // The caller's own queues may hold commands that wait for anything.
  if (!device.hardware().is_adopted() && !any_queue_awaits_caller()) {
    device.queue().after(usual.last);
    return usual;
  }
  const auto found = std::ranges::find_if(copies_, is_free);
  return found != copies_.end() ? *found : copies_.emplace_back(device, source_, Building::locked);
}

cl_kernel Turns::take(Device& device) {
  taken_ = &copy_that_is_free(device);
  if (taken_ == &copies_.front()) return taken_->kernel();
  for (cl_uint k = 0; k < arguments_.size(); ++k) {
    const auto& [size, bytes] = arguments_[k];
    check(clSetKernelArg(taken_->kernel(), k, size, bytes ? bytes->data() : nullptr),
          "set a kernel's argument");
  }
  return taken_->kernel();
}

}  // namespace ossicle::runtime
