#pragma once

#include "ir/call.hpp"

namespace ossicle::graph {

inline bool is_written_in_3d(const Parameter& parameter) {
  return parameter.kind == Parameter::Kind::image && parameter.code == "write_only image3d_t";
}

/// Nothing if an image parameter can take this image. Otherwise the rest of a sentence that has
/// named both; it is empty where the names say it all.
std::optional<std::string> image_mismatch(const Argument& image, const Parameter& parameter);

/// Throws DeviceError unless the device can take the call's images and samplers.
void check_images(const Call& call, const runtime::Device& device);

}  // namespace ossicle::graph
