#pragma once

#include <ossicle/error.hpp>

#include "schedule/footprint.hpp"

namespace ossicle::graph {

/// Cuts the parts of a call that goes beyond a device's limits into smaller ones. To a skeleton
/// they are like the parts of further devices.
class Chunks {
 public:
  explicit Chunks(const Group& group, bool must_stream = false);
  Chunks(Call& call, const Splitting& how);

  /// Whether the call has chunks, or would have with a few more containers.
  bool is_near() const { return is_near_; }

  /// Whether chunks might help a call that seemed to fit, but has found no room for its scratch.
  bool could_stream() const;

  /// A call of the group that must be stored before it can run in chunks, or null.
  Node* obstacle() const;

  /// Calls `work` while the call has the chunks as its partition. Throws OutOfMemory, with the
  /// cause, for what cannot be split.
  void run(const std::function<void()>& work);

 private:
  using Unit = Splitting::Unit;

  void survey();
  /// The bytes that a chunk should take on this device.
  std::size_t budget(const runtime::Device& device) const;
  void cut(const storage::Part& part, std::size_t budget, storage::Partition& chunks) const;
  Node* far_view() const;
  void require_room_for_tables() const;
  [[noreturn]] void refuse(const Footprint::Table& table, const runtime::Device& device) const;
  [[noreturn]] void refuse(const std::string& what, std::size_t bytes,
                           const runtime::Device& device, const char* advice) const;
  [[noreturn]] void explain(const OutOfMemory& error) const;

  const Group* group_ = nullptr;
  Call& call_;
  Splitting how_;
  /// Empty if all is small.
  std::optional<Footprint> footprint_;
  Chunking chunking_ = Chunking::none;
  bool is_near_ = false;
};

/// Whether a device of the call could not hold so many bytes as a table beside other work.
bool is_too_large_for_table(const Call& call, std::size_t bytes);

}  // namespace ossicle::graph
