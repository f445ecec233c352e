#include "ir/images.hpp"

#include <ossicle/error.hpp>

#include "runtime/image.hpp"
#include "support/text.hpp"

namespace ossicle::graph {

std::optional<std::string> image_mismatch(const Argument& image, const Parameter& parameter) {
  const auto& [kind, format] = *static_cast<const ImageForm*>(image.value);
  constexpr const char* types[] = {"image2d_t", "image3d_t", "image2d_array_t"};
  if (!parameter.code.ends_with(types[static_cast<int>(kind)])) return "";
  if (parameter.written != image.written) {
    return parameter.written ? ". Pass it as out(...)" : ". Declare it write_only to write it";
  }
  if (image.shape->size() == 0) return ", and the image has no pixels";
  const Value& value = *detail::ArrayAccess::value(*image.array);
  if (!image.written && value.is_shared() && value.loan->shared->write_only) {
    return ", and the image is CL_MEM_WRITE_ONLY";
  }

  // A function that has several may choose by the image's format.
  const std::string_view suffix = accessor_suffix(format.channel);
  const auto fits = [&](std::string_view accessor) {
    const std::string_view own = accessor.substr(accessor.find("image") + 5);
    return own == suffix || (own == "h" && suffix == "f");
  };
  if (parameter.accessors.empty() || std::ranges::any_of(parameter.accessors, fits)) {
    return std::nullopt;
  }
  return text(", and is used with ", join(parameter.accessors, " and "), ". The format ",
              to_string(format), " needs ", image.written ? "write_image" : "read_image", suffix);
}

void check_images(const Call& call, const runtime::Device& device) {
  const runtime::Traits& traits = device.traits();
  const DeviceInfo& info = device.info();
  std::size_t read = 0;
  std::size_t written = 0;
  std::size_t samplers = 0;
  for (const Extra& extra : call.extras) {
    const auto because = [&](const std::string& cause) {
      return text("parameter `", extra.parameter->name, "` is `", extra.parameter->spelling,
                  "`, but ", cause);
    };
    const auto lacks = [&](const std::string& cause) {
      throw DeviceError(text(call.function->description(), ": ", because(cause)));
    };
    const auto limit = [&](std::size_t count, std::size_t most, const char* noun) {
      if (count <= most) return;
      if (traits.max_read_images == 0) lacks(info.name + " has no images");
      refuse(*call.function, because(text(info.name, " allows a kernel ", count_of(most, noun))));
    };
    if (extra.kind == Extra::Kind::sampler) limit(++samplers, traits.max_samplers, "sampler");
    if (extra.kind != Extra::Kind::image) continue;
    const ImageLayout& layout = *extra.value->storage.image();
    if (const auto obstacle = runtime::image_obstacle(device, layout)) {
      if (runtime::is_too_large(device, layout)) refuse(*call.function, because(*obstacle));
      lacks(*obstacle);
    }
    if (is_written_in_3d(*extra.parameter) && !info.supports("cl_khr_3d_image_writes")) {
      lacks(info.name + " lacks cl_khr_3d_image_writes. Write a Volume and copy that");
    }
    extra.target != nullptr ? limit(++written, traits.max_written_images, "write_only image")
                            : limit(++read, traits.max_read_images, "read_only image");
  }
}

}  // namespace ossicle::graph
