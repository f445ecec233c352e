#pragma once

#include <list>
#include <map>

#include "runtime/image.hpp"
#include "runtime/opencl.hpp"

namespace ossicle::runtime {

/// What a piece of hardware has been asked about images so far, and its samplers.
struct ImageCache {
  struct Support {
    detail::Shape largest;
    std::vector<cl::ImageFormat> formats;
  };

  std::map<ImageKind, Support> support;
  std::list<std::pair<Sampler, cl::Sampler>> samplers;
};

/// Like `clCreateImage`, but throws DeviceError for an `image_obstacle`.
cl_mem create_image(const Device& device, const ImageLayout& layout, cl_int& status);

/// Throws ArgumentError for a kind or format that Ossicle does not have.
ImageLayout layout_of(cl_mem image);

/// Copies between an image and a buffer or image of its OpenCL context, or the host. Two images
/// must be alike, and the regions at the same place. Only a download blocks.
void enqueue_pixels(const cl::CommandQueue& queue, const Region& from, const Region& to);

}  // namespace ossicle::runtime
