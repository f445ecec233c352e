#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <ossicle/vector.hpp>

namespace samples {

/// Nodes are numbered as they first appear.
struct EdgeList {
  std::vector<std::string> names;
  ossicle::Vector<std::uint32_t> from;
  ossicle::Vector<std::uint32_t> to;
  /// 1 where the file gives none.
  ossicle::Vector<float> weights;
};

/// Whether the edges have weights, after their nodes.
enum class Weights : std::uint8_t { automatic, yes, no };

/// Reads one edge a line, after `skip` lines. A header is left out if it is surely one, and its
/// words say which column is which. Throws, naming the line, for anything else, and where the file
/// leaves open what `skip` or `weights` would settle.
EdgeList read_edge_list(const std::string& path, std::optional<std::size_t> skip, Weights weights);

}  // namespace samples
