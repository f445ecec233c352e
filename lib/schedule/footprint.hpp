#pragma once

#include "ir/group.hpp"
#include "launch/conveyor.hpp"

namespace ossicle::graph {

/// The memory that a call, or a group that it leads, takes on a device.
class Footprint {
 public:
  /// Of the elements that are shared out among parts.
  struct Bytes {
    std::size_t all = 0;
    std::size_t largest = 0;
  };
  /// An argument that every part needs all of.
  struct Table {
    const Call* call;
    const Value* value;
    /// Null for an input, which has this number.
    const Extra* extra;
    std::size_t input;
    std::size_t bytes;
  };

  /// The call's shape is what parts are ranges of.
  Footprint(const Call& call, const Splitting& how, const Group* group);

  Bytes of(Range part) const;
  Needs reads_of(const storage::Part& part) const;

  SmallVector<Table> tables_on(const runtime::Device& device) const;
  std::size_t whole_result_bytes() const { return whole_result_bytes_; }

  /// Allocates the host's copies of the results that are larger than this.
  void reserve_on_host(std::size_t bytes) const;

  /// A view of which chunks of about this size would each need much more than they show, or null.
  Node* far_view(Range part, std::size_t chunk_bytes) const;

 private:
  /// Elements of which a part needs its share, through a view if there is one.
  struct Stream {
    Value* value;
    std::size_t element_size;
    std::size_t count;
    bool is_read = false;
    Node* view = nullptr;
  };

  void add(const Call& call, Node* node, std::size_t first_whole_input, bool is_whole);
  /// Returns false unless the group computes the value.
  bool add_producer(const Value& value, bool is_whole);
  void add(const Stream& stream);
  void add_results(const Group& group);
  Range range_of(const Stream& stream, Range part) const;

  const Call& call_;
  const Group* group_;
  SmallVector<const Node*, 8> visited_;
  SmallVector<Stream, 8> streams_;
  SmallVector<Table> tables_;
  std::size_t scratch_bytes_;
  std::size_t whole_result_bytes_ = 0;
};

}  // namespace ossicle::graph
