#include "codegen/maps.hpp"

#include "support/text.hpp"

namespace ossicle::graph {

MapCode::MapCode(const Description::Mapping& mapping, const std::string& name,
                 const std::string& first) {
  using Stride = Description::Mapping::Stride;
  const std::size_t last = mapping.axes - 1U;
  const auto extent = [&](std::size_t axis) { return text(name, '_', 2 * axis + 1); };
  const auto stride = [&](std::size_t axis) {
    return axis < last || mapping.stride == Stride::any ? text("(long)", name, '_', 2 * axis + 2)
           : mapping.stride == Stride::one              ? "1"
                                                        : "0";
  };
  std::string body = text("  osc_walk at = {", name, "_0, OSC_PACK};\n");
  if (mapping.is_located) {
    body +=
        text("  at.place += osc_here.row * ", stride(0), " + osc_here.column * ", stride(1), ";\n");
  } else {
    body += text("  ulong rest = ", first, " + i;\n");
    for (std::size_t axis = last; axis > 0; --axis) {
      body += text("  OSC_TAKE_AXIS(", extent(axis), ", ", stride(axis), ", ", axis == last, ")\n");
    }
    body += text("  at.place += rest * ", stride(0), ";\n");
  }
  const std::string find = name + "_find";
  definition = text("OSC_INLINE osc_walk ", find, "(OSC_PARAMETERS, ulong i) {\n", body,
                    "  return at;\n}\n\n");
  place = text(find, "(OSC_ARGUMENTS, i).place");
  // With two axes, the next line is found without a division.
  const std::string next_line = mapping.axes == 2
                                    ? text("((osc_walk){at.place + ", stride(0), " - ", extent(1),
                                           " * ", stride(1), ", ", extent(1), "})")
                                    : text(find, "(OSC_ARGUMENTS, i + k + 1)");
  walk = text(find, "(OSC_ARGUMENTS, i), ", stride(last), ", ", mapping.stride == Stride::one, ", ",
              next_line);
}

}  // namespace ossicle::graph
