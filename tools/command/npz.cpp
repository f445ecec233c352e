#include "npz.hpp"

#include <zip.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <vector>

#include "support/spelling.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

class Archive {
 public:
  /// `make_source` is given the place for libzip's complaint.
  template <class MakeSource>
  Archive(std::string title, const MakeSource& make_source) : title_(std::move(title)) {
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t* source = make_source(&error);
    if (source != nullptr) zip_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
    if (zip_) return;
    zip_source_free(source);
    const std::string cause = zip_error_code_zip(&error) == ZIP_ER_NOZIP
                                  ? "it is cut off, or not an archive as `numpy.savez` writes them"
                                  : zip_error_strerror(&error);
    zip_error_fini(&error);
    fail(cause);
  }

  /// `advice` says how to choose among several.
  std::string array(const std::string& name, const std::string& advice) const {
    std::vector<std::string> names;
    for (zip_int64_t k = 0; k < zip_get_num_entries(zip_.get(), 0); ++k) {
      const char* member = zip_get_name(zip_.get(), k, 0);
      if (member == nullptr) fail(zip_strerror(zip_.get()));
      const std::string_view file = member;
      if (file.ends_with(".npy")) names.emplace_back(file.substr(0, file.size() - 4));
    }
    if (names.empty()) fail("it holds no array");
    if (name.empty() && names.size() > 1) {
      fail(text("it holds the arrays ", quoted_list(names), "; ", advice, names[0]));
    }
    if (!name.empty() && std::ranges::count(names, name) == 0) {
      fail(text("it has no array `", name, "`, only ", quoted_list(names)));
    }
    return unpacked((name.empty() ? names[0] : name) + ".npy");
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error(text("cannot read ", title_, ": ", cause));
  }

  std::string unpacked(const std::string& member) const {
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen(zip_.get(), member.c_str(), 0), zip_fclose);
    if (!file) fail(zip_strerror(zip_.get()));
    // A damaged archive may claim any size, and the checksum is tested only at the real end.
    std::string bytes;
    std::vector<char> piece(1 << 16);
    while (const zip_int64_t count = zip_fread(file.get(), piece.data(), piece.size())) {
      if (count < 0) fail(text(member, " is damaged: ", zip_file_strerror(file.get())));
      bytes.append(piece.data(), count);
    }
    return bytes;
  }

  std::string title_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
};

}  // namespace

std::string array_in(const std::string& path, const std::string& name) {
  const Archive archive(
      path, [&](zip_error_t* error) { return zip_source_file_create(path.c_str(), 0, -1, error); });
  return archive.array(name, text("name one, as in ", path, ':'));
}

std::string only_array_of(const std::string& title, std::string_view archive) {
  const Archive opened(title, [&](zip_error_t* error) {
    return zip_source_buffer_create(archive.data(), archive.size(), 0, error);
  });
  return opened.array("", "give it as a file and name one, as in all.npz:");
}

}  // namespace ossicle::command
