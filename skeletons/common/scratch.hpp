#pragma once

#include "value/value.hpp"

namespace ossicle::skeletons {

/// `count` elements on a device, all bits 0. They must make whole 32-bit words, at least one.
std::shared_ptr<graph::Value> zeros(runtime::Device& device, const Type& type, std::size_t count);

}  // namespace ossicle::skeletons
