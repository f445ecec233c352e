#pragma once

#include "common/folding.hpp"

namespace ossicle::skeletons {

/// The host's side of entries.cl, for the function of one call.
class EntryType {
 public:
  explicit EntryType(const graph::Call& call);

  /// Only its size counts.
  const Type& type() const { return type_; }

  graph::KernelSpec spec(const graph::KernelFile& file, const graph::Pipeline* load = nullptr,
                         const graph::Extra* start = nullptr) const;

  /// Adds a launch in groups of up to `most`, whose work-items each need an entry and so many
  /// further bytes of local memory. Returns the size of a group, which is 1 on a CPU.
  std::size_t add(graph::Launches& launches, const storage::Part& part,
                  const graph::KernelSpec& spec, std::size_t most, std::size_t bytes = 0) const;

 private:
  const graph::Call& call_;
  const Type& element_;
  Type type_;
};

}  // namespace ossicle::skeletons
