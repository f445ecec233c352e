#include "codegen/maths.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "embedded/built_ins_cl.hpp"
#include "embedded/maths_cl.hpp"
#include "embedded/maths_of_doubles_cl.hpp"
#include "support/library_items.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using Names = std::set<std::string, std::less<>>;
using Items = std::vector<LibraryItem>;

constexpr std::string_view prefix = "osc_maths_";

// The quirk is PoCL's. Without the instruction, `fma` would be a slow call itself.
constexpr const char* where_it_pays =
    "#if defined(OSC_SCALAR_MATHS) && defined(cl_khr_fp64) && "
    "(defined(__FMA__) || defined(__ARM_FEATURE_FMA))\n";

/// Each before those that it needs.
const Items* read_items(std::string_view library) {
  const Items items = items_of(library);
  return new Items(items.rbegin(), items.rend());
}

/// Those that begin with `start`, without it.
Names names_in(std::string_view code, std::string_view start) {
  constexpr const char* letters = "abcdefghijklmnopqrstuvwxyz0123456789_";
  Names names;
  for (std::size_t end = 0, at = 0; (at = code.find_first_of(letters, end)) != code.npos;) {
    end = code.find_first_not_of(letters, at);
    const std::string_view name = code.substr(at, end - at);
    if (name.starts_with(start)) names.emplace(name.substr(start.size()));
  }
  return names;
}

bool takes_far(const LibraryItem& item) { return item.text.find("uint* far") != item.text.npos; }

/// Each vector is two shorter ones.
std::string lanes_of(const LibraryItem& item) {
  const bool is_binary = item.text.find(", float ") != item.text.npos;
  const auto part = [&](std::string_view lanes, bool is_one) {
    return text(prefix, item.name, is_one ? "(x." : "_lanes(x.", lanes,
                is_binary ? text(", y.", lanes) : "", is_one && takes_far(item) ? ", 0)" : ")");
  };
  std::string all;
  for (const int count : {2, 3, 4, 8, 16}) {
    const std::string type = text("float", count);
    all += text("OSC_MATHS __attribute__((overloadable)) ", type, ' ', prefix, item.name, "_lanes(",
                type, " x", is_binary ? text(", ", type, " y") : "", ") { return (", type, ")(",
                part("lo", count == 2), ", ", part(count == 3 ? "z" : "hi", count < 4), "); }\n");
  }
  return all;
}

/// Sends an item's calls on single numbers to the driver.
std::string drivers_for(const LibraryItem& item) {
  const std::string name = item.name.substr(0, item.name.find('_'));
  if (!takes_far(item)) return text("#define ", prefix, item.name, ' ', name, '\n');
  const char* type = name == item.name ? "float " : "double ";
  return text("OSC_MATHS ", type, prefix, item.name, '(', type, "x, uint* far) { return ", name,
              "(x); }\n");
}

std::string built_ins_for(Names needed) {
  static const Items* const items = read_items(embedded::built_ins_cl);
  std::string all;
  for (const LibraryItem& item : *items) {
    if (!needed.contains(item.name)) continue;
    needed.insert(item.needs.begin(), item.needs.end());
    all.insert(0, item.text);
  }
  return all;
}

}  // namespace

std::string maths_for(std::string_view code, bool is_for_gpu) {
  static const Items* const items =
      read_items(text(embedded::maths_cl, embedded::maths_of_doubles_cl));
  const Names used = names_in(code, prefix);
  Names needed = used;
  std::string own, drivers = "#define OSC_VECTOR_INLINE\n";
  for (const LibraryItem& item : *items) {
    const bool has_lanes = used.contains(item.name + "_lanes");
    if (!has_lanes && !needed.contains(item.name)) continue;
    needed.insert(item.needs.begin(), item.needs.end());
    const std::string definition = text(item.text, has_lanes ? lanes_of(item) : "");
    own.insert(0, definition);
    if (item.name == "erfc") {
      drivers.insert(0, text("#define ", prefix, "exp exp\n", definition));
      continue;
    }
    if (has_lanes)
      drivers.insert(0, text("#define ", prefix, item.name, "_lanes ", item.name, '\n'));
    if (used.contains(item.name)) drivers.insert(0, drivers_for(item));
  }
  return text("#define OSC_MATHS __attribute__((always_inline))\n",
              is_for_gpu ? drivers
                         : text(where_it_pays, "#define OSC_VECTOR_INLINE OSC_MATHS\n",
                                built_ins_for(names_in(text(code, own), "")), own, "#else\n",
                                drivers, "#endif\n"));
}

}  // namespace ossicle::graph
