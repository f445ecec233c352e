#include "outputs.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "signals.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace {

namespace fs = std::filesystem;

template <class Work>
void writing(const std::string& path, const Work& work) {
  try {
    work();
  } catch (const std::system_error& error) {
    throw std::runtime_error(text("cannot write ", path, ": ", error.code().message()));
  }
}

[[noreturn]] void refuse_to_overwrite(const std::string& input, const std::string& output) {
  throw OutputNameError(text("will not overwrite the input ", input,
                             input == output ? "" : text(", which ", output, " leads to"),
                             "; give the output another name"));
}

/// Keeps the files that are replaced, and puts them back unless `discard` is called.
class OldFiles {
 public:
  OldFiles() = default;
  OldFiles(const OldFiles&) = delete;
  OldFiles& operator=(const OldFiles&) = delete;

  ~OldFiles() {
    for (const auto& [path, aside] : files_) {
      aside.empty() ? std::remove(path.c_str()) : std::rename(aside.c_str(), path.c_str());
    }
  }

  void set_aside(const std::string& path) {
    std::string aside = hidden_name_beside(path, ".old");
    if (fs::is_directory(path)) throw std::system_error(EISDIR, std::generic_category());
    if (std::rename(path.c_str(), aside.c_str()) != 0) {
      if (errno != ENOENT) fail_with_errno();
      aside.clear();
    }
    files_.emplace_back(path, aside);
  }

  void discard() {
    for (const auto& [path, aside] : files_) {
      if (!aside.empty()) std::remove(aside.c_str());
    }
    files_.clear();
  }

 private:
  std::vector<std::pair<std::string, std::string>> files_;
};

}  // namespace

Outputs::Outputs() = default;
Outputs::~Outputs() = default;

Outputs::Identity Outputs::identity_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) return {status.st_dev, status.st_ino, ""};
  const fs::path target = link_target(path);
  stat((target.parent_path() / ".").c_str(), &status);
  return {status.st_dev, status.st_ino, target.filename()};
}

void Outputs::protect(const std::string& path) {
  // A terminal or a socket may well be both read and written.
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return;
  const Identity identity = identity_of(path);
  if (outputs_.contains(identity)) refuse_to_overwrite(path, outputs_[identity]);
  inputs_.emplace(identity, path);
}

void Outputs::plan(const std::string& path, const Format& format) {
  const Identity identity = identity_of(path);
  if (inputs_.contains(identity)) refuse_to_overwrite(inputs_[identity], path);
  const std::string extension = format_in_name(path);
  if (!extension.empty() && std::ranges::count(format.extensions, extension) == 0) {
    throw OutputNameError(text("cannot write ", path, ": it would be ", format.description,
                               ", but its name says ", extension, "; end the name in ",
                               format.extensions.front()));
  }
  writing(path, [&] { OutputFile::check(path); });
  const auto [earlier, is_new] = outputs_.emplace(identity, path);
  if (!is_new && identity != identity_of("/dev/null")) {
    throw OutputNameError(
        text("two results would be written to ", path,
             earlier->second == path ? "" : text(", which is the same file as ", earlier->second)));
  }
  planned_.insert(path);
}

OutputFile& Outputs::open(const std::string& path) {
  if (OutputFile::is_stream(path)) {  // a pipe may wait for its reader, and Ctrl-C must end that
    return *files_.emplace_back(path, std::make_unique<OutputFile>(path)).second;
  }
  const signals::Pause pause;
  OutputFile& file = *files_.emplace_back(path, std::make_unique<OutputFile>(path)).second;
  signals::remove_on_signal(file.unfinished());
  return file;
}

void Outputs::write(const std::string& path, const std::function<void(const Sink&)>& contents) {
  writing(path, [&] {
    OutputFile& file = open(path);
    contents([&](std::span<const std::byte> bytes) { file.write(bytes); });
    file.finish();
  });
}

std::string Outputs::stand_in(const std::string& path) {
  if (OutputFile::is_stream(path)) {
    throw OutputNameError(text("cannot write ", path, ": this output needs an ordinary file"));
  }
  std::string name;
  writing(path, [&] { name = open(path).unfinished(); });
  return name;
}

void Outputs::commit() {
  if (files_.empty()) return;
  for (const auto& named : files_) writing(named.first, [&] { named.second->finish(); });
  const auto streams = std::ranges::stable_partition(
      files_, [](const auto& named) { return !named.second->target().empty(); });
  const signals::Pause pause;
  OldFiles old;
  for (auto named = files_.begin(); named != files_.end(); ++named) {
    writing(named->first, [&] {
      // Nothing fails after the last file, so that one is replaced in a single step.
      if (named + 1 < streams.begin()) old.set_aside(named->second->target());
      named->second->commit();
    });
  }
  old.discard();
  files_.clear();
}

}  // namespace ossicle
