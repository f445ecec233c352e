#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "job.hpp"
#include "output.hpp"

namespace flow {

/// How far a run has come. A checkpoint carries it to the next.
struct History {
  struct Frame {
    /// Of its VTK file, without the folder. Empty if it has none.
    std::string name;
    std::size_t step;
  };

  std::size_t step = 0;
  std::vector<Frame> frames;
  /// The lines of the table of forces.
  std::string forces;
};

/// The files that grow during a run: its frames, their index and the table of forces. Only the
/// first rank writes them.
class Records {
 public:
  /// Finds out whether they can be written.
  Records(const Job& job, History history);

  const History& history() const { return history_; }
  std::size_t step() const { return history_.step; }
  /// The most steps that can be taken before something is due.
  std::size_t steps_to_go() const;
  void advance(std::size_t steps) { history_.step += steps; }

  bool wants_frame() const;
  /// `snapshot` is null on the other ranks.
  void add_frame(const Snapshot* snapshot);
  bool wants_force() const;
  void add_force(const ossicle::float4& force);

  /// The index and the table as they are now.
  void write() const;
  void print_names() const;

 private:
  /// The step of the job's frame that has this number, counted from 1.
  std::size_t step_of(std::size_t frame) const;
  std::string path_of(std::size_t number, const char* extension) const;

  const Job& job_;
  History history_;
  std::size_t earlier_frames_, next_frame_ = 1, between_forces_;
};

/// A force over half of density times speed squared times frontal area.
double coefficient(const Scene& scene, double force);

}  // namespace flow
