#include "scene.hpp"

// NanoVDB 12 has moved its tools.
#if __has_include(<nanovdb/tools/CreatePrimitives.h>)
#include <nanovdb/tools/CreatePrimitives.h>
using nanovdb::tools::createLevelSetSphere;
#else
#include <nanovdb/util/Primitives.h>
using nanovdb::createLevelSetSphere;
#endif

#include <functional>
#include <numeric>

#include "json.hpp"

using namespace ossicle;

namespace {

Precision precision_of(const Node& node) {
  const std::size_t bits = node.count();
  if (bits != 16 && bits != 32 && bits != 64) node.refuse("expected 16, 32 or 64");
  return static_cast<Precision>(bits);
}

/// The first `rank` levels of lists are the grid, and those within them an element's lanes.
Elements elements_of(const Node& node, std::size_t rank) {
  Table table = node.table();
  if (table.extents.size() < rank) {
    node.refuse(rank == 1 ? "expected a list" : "expected lists " + std::to_string(rank) + " deep");
  }
  const auto within = std::span(table.extents).subspan(rank);
  const std::size_t lanes =
      std::reduce(within.begin(), within.end(), std::size_t{1}, std::multiplies());
  table.extents.resize(rank);
  return {table.numbers, lanes, table.extents};
}

std::vector<double> numbers_of(const Node& node, std::size_t count) {
  std::vector<double> numbers = node.table().numbers;
  if (numbers.size() != count) node.refuse("expected " + std::to_string(count) + " numbers");
  return numbers;
}

void read_value(Binding& binding, const Node& node, const Scene& /*scene*/) {
  binding.set(node.at("value").table().numbers);
}

void read_array(Binding& binding, const Node& node, const Scene& /*scene*/) {
  binding.array(elements_of(node.at("array"), 1));
}

void read_attribute(Binding& binding, const Node& node, const Scene& scene) {
  const std::vector<double> start = node.at("attribute").table().numbers;
  std::vector<double> all(scene.particles * start.size());
  for (std::size_t k = 0; k < all.size(); ++k) all[k] = start[k % start.size()];
  binding.attribute({all, start.size()});
}

void read_ramp(Binding& binding, const Node& node, const Scene& /*scene*/) {
  Elements values = elements_of(node.at("ramp"), 1);
  const std::optional<Node> positions = node.find("positions");
  positions ? binding.ramp(positions->table().numbers, std::move(values))
            : binding.ramp(std::move(values));
}

void read_field(Binding& binding, const Node& node, const Scene& /*scene*/) {
  Matrix4 transform = identity4;
  if (const auto rows = node.find("transform")) {
    const std::vector<double> numbers = numbers_of(*rows, 16);
    for (std::size_t k = 0; k < 16; ++k) transform[k / 4][k % 4] = numbers[k];
  }
  binding.field(elements_of(node.at("field"), 3), transform);
}

void read_layer(Binding& binding, const Node& node, const Scene& /*scene*/) {
  const std::optional<Node> border = node.find("border");
  binding.layer(elements_of(node.at("layer"), 2),
                border
                    ? static_cast<Border>(border->choice({"constant", "clamp", "mirror", "wrap"}))
                    : Border::clamp);
}

void read_sphere(Binding& binding, const Node& node, const Scene& /*scene*/) {
  const std::vector<double> centre = numbers_of(node.at("sphere"), 3);
  const double radius = node.at("radius").number();
  const double voxel = node.at("voxel").number();
  if (!(voxel > 0 && radius >= 2 * voxel && radius <= 500 * voxel)) {
    node.refuse("the radius must be 2 to 500 times the voxel, and above 0");
  }
  const nanovdb::Vec3d place(centre[0], centre[1], centre[2]);
  if (!(voxel > 1e-20 && voxel < 1e20 && place.length() <= 1e6 * voxel)) {
    node.refuse("the voxel must be 1e-20 to 1e20, and the centre within a million voxels of 0");
  }
  const nanovdb::Vec3f at(place);
  binding.vdb(
      createLevelSetSphere<float>(static_cast<float>(radius), {at[0], at[1], at[2]}, voxel, 4));
}

struct Reader {
  /// The first names the kind.
  std::vector<std::string_view> keys;
  void (*read)(Binding& binding, const Node& node, const Scene& scene);
};

const Reader readers[] = {{{"value"}, read_value},
                          {{"array"}, read_array},
                          {{"attribute"}, read_attribute},
                          {{"ramp", "positions"}, read_ramp},
                          {{"field", "transform"}, read_field},
                          {{"layer", "border"}, read_layer},
                          {{"sphere", "radius", "voxel"}, read_sphere}};

void read_binding(Binding& binding, const Node& node, const Scene& scene) {
  const auto* reader = std::ranges::find_if(
      readers, [&](const Reader& kind) { return node.find(kind.keys[0]).has_value(); });
  const bool has_data = reader != std::end(readers);
  std::vector<std::string_view> keys;
  for (const Reader& kind : readers) {
    if (!has_data || &kind == reader) keys.insert(keys.end(), kind.keys.begin(), kind.keys.end());
  }
  keys.insert(keys.end(), {"optional", "default", "precision", "time_scale", "saturate"});
  node.allow_only(keys);

  if (has_data) reader->read(binding, node, scene);
  if (const auto optional = node.find("optional"); optional && optional->flag()) binding.optional();
  if (const auto fallback = node.find("default")) binding.optional(fallback->table().numbers);
  if (const auto bits = node.find("precision")) binding.precision(precision_of(*bits));
  if (const auto saturates = node.find("saturate")) binding.saturate(saturates->flag());
  if (const auto scale = node.find("time_scale")) {
    binding.time_scale(
        static_cast<TimeScale>(scale->choice({"none", "multiply", "divide", "exp"})));
  }
}

}  // namespace

Scene read_scene(const std::string& path) {
  const boost::json::value file = read_json(path);
  const Node root(file, path);
  root.allow_only({"particles", "precision", "time_step", "bindings"});
  Scene scene;
  scene.particles = root.at("particles").count();
  if (const auto bits = root.find("precision")) scene.precision = precision_of(*bits);
  if (const auto step = root.find("time_step")) scene.bindings.set_time_step(step->number());
  const Node bindings = root.at("bindings");
  for (const std::string& name : bindings.keys()) {
    const Node node = bindings.at(name);
    if (name == "step" || name.starts_with("picture"))
      node.refuse("the sample binds this name itself");
    try {
      read_binding(scene.bindings[name], node, scene);
    } catch (const ArgumentError& error) {
      node.refuse(error.what());
    }
  }
  return scene;
}
