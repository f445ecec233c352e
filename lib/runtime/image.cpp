#include "runtime/image.hpp"

#include <ossicle/error.hpp>

#include "runtime/hardware.hpp"
#include "runtime/image_objects.hpp"
#include "runtime/trace.hpp"
#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

// Each in the order of Ossicle's enumeration.
constexpr cl_channel_type channel_types[] = {CL_FLOAT,         CL_HALF_FLOAT,     CL_UNORM_INT8,
                                             CL_UNORM_INT16,   CL_SNORM_INT8,     CL_SNORM_INT16,
                                             CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32,
                                             CL_SIGNED_INT8,   CL_SIGNED_INT16,   CL_SIGNED_INT32};
constexpr cl_mem_object_type object_types[] = {CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D,
                                               CL_MEM_OBJECT_IMAGE2D_ARRAY};
constexpr cl_addressing_mode addressing_modes[] = {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                                   CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT,
                                                   CL_ADDRESS_NONE};

cl_image_format native(const ImageFormat& format) {
  const cl_channel_order order = format.bgra            ? CL_BGRA
                                 : format.channels == 4 ? CL_RGBA
                                 : format.channels == 2 ? CL_RG
                                                        : CL_R;
  return {order, channel_types[static_cast<int>(format.channel)]};
}

bool same(const cl_image_format& a, const cl_image_format& b) {
  return a.image_channel_order == b.image_channel_order &&
         a.image_channel_data_type == b.image_channel_data_type;
}

detail::Shape largest_image(const cl::Device& device, ImageKind kind) {
  if (kind == ImageKind::solid) {
    return {3, device.getInfo<CL_DEVICE_IMAGE3D_MAX_DEPTH>(),
            device.getInfo<CL_DEVICE_IMAGE3D_MAX_HEIGHT>(),
            device.getInfo<CL_DEVICE_IMAGE3D_MAX_WIDTH>()};
  }
  detail::Shape shape{2, 1, device.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>(),
                      device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>()};
  if (kind == ImageKind::layered) {
    shape.rank = 3;
    check(device.getInfo(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, &shape.planes), "ask for image limits");
  }
  return shape;
}

const ImageCache::Support& support_for(Hardware& hardware, ImageKind kind) {
  auto& known = hardware.images().support;
  if (const auto found = known.find(kind); found != known.end()) return found->second;
  ImageCache::Support support{largest_image(hardware.device(), kind), {}};
  check(hardware.context().getSupportedImageFormats(
            CL_MEM_READ_WRITE, object_types[static_cast<int>(kind)], &support.formats),
        "list the image formats");
  // PoCL lists this one, but reads each of its pixels as 234.
  if (hardware.info().platform == pocl_platform) {
    std::erase_if(support.formats, [](const auto& f) { return same(f, native({Channel::f16})); });
  }
  return known[kind] = std::move(support);
}

struct Box {
  std::array<std::size_t, 3> origin;
  std::array<std::size_t, 3> size;

  std::size_t pixels() const { return size[0] * size[1] * size[2]; }
};

/// The largest box with which a run of pixels begins.
Box first_box(const detail::Shape& shape, Range pixels) {
  const std::size_t plane = shape.rows * shape.columns;
  const std::size_t x = pixels.begin % shape.columns;
  const std::size_t y = pixels.begin % plane / shape.columns;
  const std::array origin{x, y, pixels.begin / plane};
  const std::size_t count = pixels.size();
  if (x > 0 || count < shape.columns) return {origin, {std::min(count, shape.columns - x), 1, 1}};
  if (y > 0 || count < plane) {
    return {origin, {shape.columns, std::min(count / shape.columns, shape.rows - y), 1}};
  }
  return {origin, {shape.columns, shape.rows, count / plane}};
}

/// `other` is the side that need not be an image, and `offset` the box's first byte there.
cl_int enqueue_box(cl_command_queue queue, const Region& image, const Box& box, bool into_image,
                   const Region& other, std::size_t offset) {
  cl_mem pixels = image.memory->buffer();
  const std::size_t* origin = box.origin.data();
  const std::size_t* size = box.size.data();
  cl_event* const event = trace::event();
  if (other.device == nullptr) {
    std::byte* host = other.memory->host() + offset;
    return into_image ? clEnqueueWriteImage(queue, pixels, CL_FALSE, origin, size, 0, 0, host, 0,
                                            nullptr, event)
                      : clEnqueueReadImage(queue, pixels, CL_TRUE, origin, size, 0, 0, host, 0,
                                           nullptr, event);
  }
  cl_mem object = other.memory->buffer();
  if (other.memory->image()) {
    return clEnqueueCopyImage(queue, object, pixels, origin, origin, size, 0, nullptr, event);
  }
  return into_image ? clEnqueueCopyBufferToImage(queue, object, pixels, offset, origin, size, 0,
                                                 nullptr, event)
                    : clEnqueueCopyImageToBuffer(queue, pixels, object, origin, size, offset, 0,
                                                 nullptr, event);
}

}  // namespace

bool is_too_large(const Device& device, const ImageLayout& layout) {
  if (device.traits().max_read_images == 0) return false;
  const auto& [largest, formats] = support_for(device.hardware(), layout.kind);
  return layout.shape.planes > largest.planes || layout.shape.rows > largest.rows ||
         layout.shape.columns > largest.columns;
}

std::optional<std::string> image_obstacle(const Device& device, const ImageLayout& layout) {
  const std::string& name = device.info().name;
  if (device.traits().max_read_images == 0) return name + " has no images";
  const auto& [largest, formats] = support_for(device.hardware(), layout.kind);
  const detail::Shape& shape = layout.shape;
  if (is_too_large(device, layout)) {
    return text(name, " allows an ", class_name(layout.kind), " at most ", to_string(largest),
                " pixels, not ", to_string(shape));
  }
  const auto is_supported = [&](const ImageFormat& format) {
    return std::ranges::any_of(formats, [&](const auto& f) { return same(f, native(format)); });
  };
  if (is_supported(layout.format)) return std::nullopt;
  return text(name, " has no ", class_name(layout.kind), " of the format ",
              to_string(layout.format),
              is_supported({layout.format.channel, 4}) ? ". Use 4 channels in RGBA order" : "");
}

const void* sampler_argument(const Device& device, const Sampler& sampler) {
  auto& samplers = device.hardware().images().samplers;
  auto known = std::ranges::find(samplers, sampler, &std::pair<Sampler, cl::Sampler>::first);
  if (known == samplers.end()) {
    cl_int status = CL_SUCCESS;
    const cl::Sampler made(device.hardware().context(), sampler.normalized ? CL_TRUE : CL_FALSE,
                           addressing_modes[sampler.border],
                           sampler.filter == Sampler::linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST,
                           &status);
    check(status, "create a sampler");
    known = samplers.emplace(known, sampler, made);
  }
  return static_cast<const void*>(&known->second());
}

cl_mem create_image(const Device& device, const ImageLayout& layout, cl_int& status) {
  if (const auto obstacle = image_obstacle(device, layout)) throw DeviceError(*obstacle);
  cl_image_desc description{};
  description.image_type = object_types[static_cast<int>(layout.kind)];
  description.image_width = layout.shape.columns;
  description.image_height = layout.shape.rows;
  if (layout.kind == ImageKind::solid) description.image_depth = layout.shape.planes;
  if (layout.kind == ImageKind::layered) description.image_array_size = layout.shape.planes;
  const cl_image_format format = native(layout.format);
  return clCreateImage(device.hardware().context()(), CL_MEM_READ_WRITE, &format, &description,
                       nullptr, &status);
}

ImageLayout layout_of(cl_mem image) {
  const auto ask = [&](cl_image_info name, auto value) {
    check(clGetImageInfo(image, name, sizeof value, &value, nullptr), "ask about an image");
    return value;
  };
  const auto* type =
      std::ranges::find(object_types, cl::Memory(image, true).getInfo<CL_MEM_TYPE>());
  if (type == std::end(object_types)) {
    throw ArgumentError("cannot adopt an image that is not 2D, 3D or an array of 2D ones");
  }
  const auto kind = static_cast<ImageKind>(type - object_types);
  detail::Shape shape{2, 1, ask(CL_IMAGE_HEIGHT, std::size_t{}),
                      ask(CL_IMAGE_WIDTH, std::size_t{})};
  if (kind != ImageKind::flat) {
    shape.rank = 3;
    shape.planes =
        ask(kind == ImageKind::solid ? CL_IMAGE_DEPTH : CL_IMAGE_ARRAY_SIZE, std::size_t{});
  }
  const cl_image_format given = ask(CL_IMAGE_FORMAT, cl_image_format{});
  for (std::size_t k = 0; k < std::size(channel_types); ++k) {
    for (const int channels : {1, 2, 4}) {
      const ImageFormat format{static_cast<Channel>(k), channels,
                               channels == 4 && given.image_channel_order == CL_BGRA};
      if (same(native(format), given)) return {{kind, format}, shape};
    }
  }
  throw ArgumentError(
      "cannot adopt an image of this format: it must be CL_R, CL_RG, CL_RGBA or CL_BGRA, with 8, "
      "16 "
      "or 32 bits a channel");
}

void enqueue_pixels(const cl::CommandQueue& queue, const Region& from, const Region& to) {
  const bool into_image = to.memory->image() != nullptr;
  const Region& image = into_image ? to : from;
  const Region& other = into_image ? from : to;
  const ImageLayout& layout = *image.memory->image();
  const std::size_t pixel = layout.format.pixel_bytes();
  std::size_t offset = other.bytes.begin;
  for (Range left{image.bytes.begin / pixel, image.bytes.end / pixel}; !left.empty();) {
    const Box box = first_box(layout.shape, left);
    check(enqueue_box(queue(), image, box, into_image, other, offset), "copy an image's pixels");
    left.begin += box.pixels();
    offset += box.pixels() * pixel;
  }
}

}  // namespace ossicle::runtime
