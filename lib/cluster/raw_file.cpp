#include <cstdio>
#include <cstring>
#include <filesystem>

#include <ossicle/mpi.hpp>

#include "cluster/communicator.hpp"

namespace ossicle::detail {
namespace {

namespace fs = std::filesystem;
using mpi::Communicator;

const Communicator& current_communicator(const char* operation) {
  const Transport* transport = current_transport();
  if (transport == nullptr) {
    throw ArgumentError(std::string(operation) + " needs an mpi::Context as the current one");
  }
  return static_cast<const Communicator&>(*transport);
}

/// A file that all ranks use together. Each member is one step of `run_in_step`.
class File {
 public:
  File(const char* operation, std::string path)
      : operation_(operation), path_(std::move(path)), ranks_(current_communicator(operation)) {}

  bool is_first_rank() const { return ranks_.rank() == 0; }

  [[noreturn]] void fail(const std::string& why) const {
    throw ArgumentError(std::string(operation_) + ": " + path_ + ": " + why);
  }

  /// Opens it, moves this rank's bytes and closes it. MPI-IO would gain nothing for one block, and
  /// takes what comes before a colon in the name for a file system.
  template <class Move>
  void transfer(const std::string& name, const char* mode, std::size_t offset,
                std::span<std::byte> bytes, const Move& move) const {
    std::FILE* file = std::fopen(name.c_str(), mode);
    if (file == nullptr) fail(std::strerror(errno));
    errno = 0;
    const bool moved = fseeko(file, static_cast<off_t>(offset), SEEK_SET) == 0 &&
                       (bytes.empty() || move(bytes.data(), 1, bytes.size(), file) == bytes.size());
    const int error = errno;
    if (std::fclose(file) != 0) fail(std::strerror(errno));
    if (!moved) fail(error != 0 ? std::strerror(error) : "it has become shorter");
  }

 private:
  const char* operation_;
  std::string path_;
  const Communicator& ranks_;
};

}  // namespace

void read_raw(const std::string& path, Array& array, std::size_t offset) {
  const char* operation = "mpi::read_raw";
  const File file(operation, path);
  const std::size_t size = array.type().size;
  std::optional<Array> fresh;
  Held held{};
  std::unique_ptr<std::byte[]> bytes;
  const auto prepare = [&] {
    std::error_code error;
    const std::size_t found = fs::file_size(path, error);
    if (error) file.fail(error.message());
    if (found < offset || found - offset != array.shape().size() * size) {
      file.fail("it has " + std::to_string(found) + " bytes, but the container needs " +
                std::to_string(array.shape().size() * size) +
                (offset > 0 ? " after the first " + std::to_string(offset) : ""));
    }
    fresh = replacement_if_lost(array);
    held = held_elements(fresh ? *fresh : array, true);
    bytes = std::make_unique_for_overwrite<std::byte[]>(held.count * size);
  };
  const auto read = [&] {
    file.transfer(path, "rb", offset + held.first * size, {bytes.get(), held.count * size},
                  std::fread);
  };
  run_in_step(operation, array, {prepare, read});
  std::copy_n(bytes.get(), held.count * size, held.elements);
  if (fresh) array.swap(*fresh);
}

void write_raw(const std::string& path, const Array& array) {
  const char* operation = "mpi::write_raw";
  const File file(operation, path);
  const std::string unfinished = path + ".unfinished";
  const std::size_t size = array.type().size;
  Held own{};
  bool created = false;
  const auto create = [&] {
    own = own_elements(array);
    if (!file.is_first_rank()) return;
    if (fs::exists(path) && !fs::is_regular_file(path)) file.fail("it is not a regular file");
    std::FILE* empty = std::fopen(unfinished.c_str(), "w");
    if (empty == nullptr) file.fail(std::strerror(errno));
    std::fclose(empty);
    created = true;
  };
  const auto write = [&] {
    file.transfer(unfinished, "r+b", own.first * size, {own.elements, own.count * size},
                  std::fwrite);
  };
  const auto commit = [&] {
    if (created && std::rename(unfinished.c_str(), path.c_str()) != 0)
      file.fail(std::strerror(errno));
  };
  try {
    run_in_step(operation, array, {create, write, commit});
  } catch (...) {
    if (created) std::remove(unfinished.c_str());
    throw;
  }
}

}  // namespace ossicle::detail
