#pragma once

#include <boost/crc.hpp>
#include <cstddef>
#include <fstream>
#include <span>

#include "outputs/outputs.hpp"
#include "records.hpp"

// A checkpoint is one line of JSON, the populations as they lie in memory, one direction after the
// other, and the CRC-32 of all that in four bytes. Numbers are little-endian.
namespace flow {

class CheckpointWriter {
 public:
  CheckpointWriter(const Job& job, const History& history, const ossicle::Outputs::Sink& sink);

  void write(std::span<const std::byte> bytes);
  void finish();

 private:
  const ossicle::Outputs::Sink& sink_;
  boost::crc_32_type crc_;
};

class CheckpointReader {
 public:
  /// Opens `job.resume`. Throws unless it is of the job's flow.
  explicit CheckpointReader(const Job& job);

  const History& history() const { return history_; }
  void read(std::span<std::byte> bytes);
  /// Throws if the file was damaged.
  void finish();

 private:
  [[noreturn]] void refuse(const std::string& why) const;

  std::string path_;
  std::ifstream file_;
  History history_;
  boost::crc_32_type crc_;
};

}  // namespace flow
