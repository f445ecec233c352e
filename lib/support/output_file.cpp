#include "support/output_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <utility>

#include "support/text.hpp"

namespace ossicle {
namespace {

namespace fs = std::filesystem;

/// The entry of /proc/PID/fd that the path leads through, if any.
fs::path descriptor_entry(const std::string& path) {
  for (const std::string& step : link_chain(path)) {
    std::error_code missing;
    const fs::path folder = fs::canonical(fs::absolute(step, missing).parent_path(), missing);
    if (folder.string().starts_with("/proc/") && folder.filename() == "fd") {
      return folder / fs::path(step).filename();
    }
  }
  return {};
}

/// One of this process's descriptors is shared rather than opened again, which keeps its position.
int open_stream(const std::string& path) {
  const fs::path entry = descriptor_entry(path);
  if (!entry.string().starts_with(text("/proc/", getpid(), '/'))) {
    return system_call([&] { return open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC); });
  }
  const int number = static_cast<int>(std::strtol(entry.filename().c_str(), nullptr, 10));
  if ((system_call([&] { return fcntl(number, F_GETFL); }) & O_ACCMODE) == O_RDONLY) {
    errno = EBADF;
    fail_with_errno();
  }
  if (number == STDOUT_FILENO) std::fflush(stdout);
  return system_call([&] { return fcntl(number, F_DUPFD_CLOEXEC, 0); });
}

std::optional<off_t> size_of_file(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

}  // namespace

bool OutputFile::is_stream(const std::string& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  return is_other(status) || (is_regular_file(status) && !descriptor_entry(path).empty());
}

OutputFile::OutputFile(const std::string& path) {
  if (is_stream(path)) {
    file_.number = open_stream(path);
    old_size_ = size_of_file(file_.number);
    return;
  }
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || path.empty())) fail_with_errno();
  if (exists && S_ISDIR(old.st_mode)) {
    errno = EISDIR;
    fail_with_errno();
  }
  // Renaming would replace a file that is write-protected.
  if (exists && access(path.c_str(), W_OK) != 0) fail_with_errno();

  target_ = link_target(path);
  const mode_t mode = exists ? old.st_mode & 0777 : 0666;
  do {
    unfinished_ = hidden_name_beside(target_, ".unfinished");
    file_.number = open(unfinished_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (file_.number < 0 && errno == EEXIST);
  if (file_.number < 0) fail_with_errno();
  if (exists) fchmod(file_.number, mode);  // whatever the umask
}

void OutputFile::check(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_other(path, ignored) || !descriptor_entry(path).empty()) {
    const OutputFile never_committed(path);
  } else if (access(path.c_str(), W_OK) != 0) {
    fail_with_errno();
  }
}

OutputFile::~OutputFile() {
  if (!unfinished_.empty()) unlink(unfinished_.c_str());
  // With any other size, somebody else has written to the file meanwhile.
  if (old_size_ && written_ > 0 && size_of_file(file_.number) == *old_size_ + written_ &&
      ftruncate(file_.number, *old_size_) == 0) {
    lseek(file_.number, *old_size_, SEEK_SET);
  }
}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file_.number, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes = bytes.subspan(count);
      written_ += count;
    } else if (errno == EAGAIN) {  // a shared descriptor may be non-blocking
      pollfd ready{file_.number, POLLOUT, 0};
      poll(&ready, 1, -1);
    } else if (errno != EINTR) {
      fail_with_errno();
    }
  }
}

void OutputFile::finish() {
  if (unfinished_.empty() || file_.number < 0) return;
  // Some file systems report a full disk only now, and a crash must not leave the name on a file
  // without its contents.
  if (fsync(file_.number) != 0 && errno != EINVAL) fail_with_errno();
  if (close(std::exchange(file_.number, -1)) != 0) fail_with_errno();
}

void OutputFile::commit() {
  finish();
  if (!unfinished_.empty() && rename(unfinished_.c_str(), target_.c_str()) != 0) fail_with_errno();
  unfinished_.clear();
  old_size_.reset();
}

std::string hidden_name_beside(const std::string& path, const char* extension) {
  static std::atomic<unsigned> names = 0;
  return fs::path(path).parent_path() / text(".ossicle-", getpid(), '-', names++, extension);
}

std::string format_in_name(const std::string& path) {
  constexpr std::string_view known =
      ".npy.npz.csv.tsv.txt.json.xml.yaml.yml.toml.html.md.xls.xlsx.ods.pdf"
      ".h5.hdf.hdf5.nc.mat.pkl.pickle.pt.pth.safetensors.parquet.arrow.feather.zarr.mtx.raw"
      ".png.jpg.jpeg.tif.tiff.btf.pbm.pgm.ppm.pnm.bmp.gif.webp.heic.avif.jxl.exr.svg.eps"
      ".fits.dcm.nii.nrrd.mrc.vtk.vti.vdb.nvdb.ply.obj.stl.wav.mp4.avi"
      ".zip.gz.bz2.xz.zst.tar.cl.clh.inc.c.h.cpp.hpp.py.";
  std::string extension = lower_case(fs::path(path).extension());
  extension.resize(std::min(extension.find(':'), extension.size()));  // as in `all.npz:x`
  return known.find(extension + '.') == std::string_view::npos ? "" : extension;
}

}  // namespace ossicle
