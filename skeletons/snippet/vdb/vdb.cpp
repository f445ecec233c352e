#include <ossicle/vdb.hpp>

#include <algorithm>
#include <cstring>
#include <iostream>

// NanoVDB 12 has moved its tools. The older header needs <iostream> before it.
#if __has_include(<nanovdb/tools/GridValidator.h>)
#include <nanovdb/tools/GridValidator.h>
#define OSSICLE_NANOVDB_HAS_TOOLS
#else
#include <nanovdb/util/GridValidator.h>
#endif

#include "embedded/CNanoVDB_h.hpp"
#include "embedded/snippet_vdb_cl.hpp"

namespace ossicle {
namespace {

[[noreturn]] void refuse(const std::string& why) { throw ArgumentError("Vdb: " + why); }

/// NanoVDB's validator follows offsets and counts before it has checked them, if it ever does.
template <class Voxel>
class Bounds {
 public:
  using Grid = nanovdb::NanoGrid<Voxel>;
  using Tree = typename Grid::TreeType;

  explicit Bounds(const Grid& grid) : grid_(grid) {}

  void check() {
    require(grid_.gridSize() >= first_node, "its size is less than its head's");
    const auto& tree = *grid_.tree().data();
    const std::uint64_t place = sizeof(Grid) + tree.mNodeOffset[3];
    const auto& root = *node_at<typename Tree::RootType>(place, 1).data();
    require(grid_.tree().root().memUsage() <= grid_.gridSize() - place,
            "its root's table ends outside it");
    check_level<typename Tree::Node0>();
    check_level<typename Tree::Node1>();
    check_level<typename Tree::Node2>();
    for (std::uint32_t k = 0; k < root.mTableSize; ++k) {
      if (root.tile(k)->isChild()) walk<typename Tree::Node2>(place + root.tile(k)->child);
    }
    require(std::ranges::equal(found_, tree.mNodeCount), "it has fewer nodes than it says");
  }

 private:
  static constexpr std::uint64_t first_node = sizeof(Grid) + sizeof(Tree);

  static void require(bool holds, const std::string& otherwise) {
    if (!holds) refuse("the grid is damaged: " + otherwise);
  }

  template <class Node>
  const Node& node_at(std::uint64_t place, std::uint64_t count) const {
    require(place >= first_node && place <= grid_.gridSize() &&
                place % NANOVDB_DATA_ALIGNMENT == 0 &&
                count * sizeof(Node) <= grid_.gridSize() - place,
            "a node lies outside it");
    return *reinterpret_cast<const Node*>(reinterpret_cast<const std::byte*>(&grid_) + place);
  }

  template <class Node>
  void check_level() const {
    const auto& tree = *grid_.tree().data();
    const std::uint64_t count = tree.mNodeCount[Node::LEVEL];
    if (count > 0) node_at<Node>(sizeof(Grid) + tree.mNodeOffset[Node::LEVEL], count);
  }

  template <class Node>
  void walk(std::uint64_t place) {
    [[maybe_unused]] const auto& node = *node_at<Node>(place, 1).data();
    require(++found_[Node::LEVEL] <= grid_.tree().nodeCount(Node::LEVEL),
            "it has more nodes than it says");
    if constexpr (Node::LEVEL > 0) {
      for (std::uint32_t k = 0; k < Node::SIZE; ++k) {
        if (node.mChildMask.isOn(k))
          walk<typename Node::ChildNodeType>(place + node.mTable[k].child);
      }
    }
  }

  const Grid& grid_;
  std::array<std::uint32_t, 3> found_ = {};
};

template <class Voxel>
void validate(const nanovdb::GridData& head) {
  const auto& grid = reinterpret_cast<const nanovdb::NanoGrid<Voxel>&>(head);
  Bounds<Voxel>(grid).check();
#ifdef OSSICLE_NANOVDB_HAS_TOOLS
  std::array<char, 256> message{};
  const std::string fault = nanovdb::tools::checkGrid(&grid, message.data());
  if (fault.empty() && !nanovdb::tools::validateChecksum(&grid, nanovdb::CheckMode::Full))
    refuse("the grid is damaged: its checksum is wrong");
#else
  const std::string fault = nanovdb::GridValidator<Voxel>::check(grid);
#endif
  if (!fault.empty()) refuse("the grid is damaged: " + fault);
}

}  // namespace

Vdb::Vdb(const void* grid, std::size_t bytes) {
  if (grid == nullptr || bytes < sizeof(nanovdb::GridData)) refuse("there is no grid");
  memory_.resize((bytes + sizeof(ulong4) - 1) / sizeof(ulong4));
  std::memcpy(memory_.data(), grid, bytes);

  const auto& head = *reinterpret_cast<const nanovdb::GridData*>(memory_.data());
  const std::string_view magic(reinterpret_cast<const char*>(&head.mMagic), sizeof head.mMagic);
  if (magic != "NanoVDB0" && magic != "NanoVDB1") refuse("this is not a NanoVDB grid");
  if (head.mVersion.getMajor() != NANOVDB_MAJOR_VERSION_NUMBER) {
    refuse("the grid has version " + std::to_string(head.mVersion.getMajor()) +
           " of NanoVDB's layout, not " + std::to_string(NANOVDB_MAJOR_VERSION_NUMBER));
  }
  if (head.mGridSize > bytes) refuse("the grid is cut off");
  if (head.mGridType == nanovdb::GridType::Float) {
    validate<float>(head);
  } else if (head.mGridType == nanovdb::GridType::Vec3f) {
    validate<nanovdb::Vec3f>(head);
    lanes_ = 3;
  } else {
    refuse("NanoVDB's device header reads only grids of float and Vec3f");
  }
}

Binding& Binding::vdb(Vdb grid) { return sparse_grid(std::move(grid.memory_), grid.lanes_); }

bool detail::provide_vdb() {
  set_vdb_code(embedded::CNanoVDB_h, embedded::snippet_vdb_cl);
  return true;
}

}  // namespace ossicle
