#include <unistd.h>

#include <cstring>
#include <filesystem>

#include <ossicle/mpi.hpp>

#include "cluster/communicator.hpp"

namespace ossicle::detail {
namespace {

namespace fs = std::filesystem;
using mpi::Communicator;
using mpi::largest_piece;
using mpi::reason;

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

  /// MPI may hang if only some ranks can open a file, so each looks first.
  void require_access(const std::string& name, int mode) const {
    if (access(name.c_str(), mode) != 0) fail(std::strerror(errno));
  }

  /// Opens it, moves this rank's bytes and closes it. All ranks close it even after an error.
  template <class Move>
  void transfer(const std::string& name, int mode, std::size_t offset, std::span<std::byte> bytes,
                const Move& move) const {
    MPI_File file = MPI_FILE_NULL;
    int status = MPI_File_open(ranks_.handle(), name.c_str(), mode, MPI_INFO_NULL, &file);
    if (status != MPI_SUCCESS) fail(reason(status));
    std::size_t done = 0;
    for (int count = 1; status == MPI_SUCCESS && count > 0 && done < bytes.size(); done += count) {
      MPI_Status result;
      count = static_cast<int>(std::min(largest_piece, bytes.size() - done));
      status = move(file, static_cast<MPI_Offset>(offset) + static_cast<MPI_Offset>(done),
                    bytes.data() + done, count, MPI_BYTE, &result);
      if (status == MPI_SUCCESS) MPI_Get_count(&result, MPI_BYTE, &count);
    }
    const int closing = MPI_File_close(&file);
    if (status != MPI_SUCCESS || closing != MPI_SUCCESS)
      fail(reason(status != MPI_SUCCESS ? status : closing));
    if (done < bytes.size()) fail("only a part of the elements could be moved. Is the disk full?");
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
    file.require_access(path, R_OK);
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
    file.transfer(path, MPI_MODE_RDONLY, offset + held.first * size,
                  {bytes.get(), held.count * size}, MPI_File_read_at);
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
  const auto look = [&] { file.require_access(unfinished, W_OK); };
  const auto write = [&] {
    file.transfer(unfinished, MPI_MODE_WRONLY, own.first * size, {own.elements, own.count * size},
                  MPI_File_write_at);
  };
  const auto commit = [&] {
    if (created && std::rename(unfinished.c_str(), path.c_str()) != 0)
      file.fail(std::strerror(errno));
  };
  try {
    run_in_step(operation, array, {create, look, write, commit});
  } catch (...) {
    if (created) std::remove(unfinished.c_str());
    throw;
  }
}

}  // namespace ossicle::detail
