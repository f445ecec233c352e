#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <ossicle/vector.hpp>

namespace samples {

/// Nodes are numbered as they first appear.
struct EdgeList {
  std::vector<std::string> names;
  ossicle::Vector<std::uint32_t> from;
  ossicle::Vector<std::uint32_t> to;
};

/// Reads one edge a line, after `skip` lines. Throws, naming the line, for anything else. With no
/// `skip`, a header is left out if it is like `source,target` or stands above numbers. Its
/// words say which column is which.
EdgeList read_edge_list(const std::string& path, std::size_t skip);

}  // namespace samples
