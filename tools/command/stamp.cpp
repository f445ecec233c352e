#include "stamp.hpp"

#include <filesystem>
#include <fstream>

#include "command.hpp"
#include "outputs/outputs.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

namespace fs = std::filesystem;

std::string escaped(const std::string& path) {
  std::string result;
  for (const char letter : path) {
    if (letter == ' ' || letter == '#') result += '\\';
    if (letter == '$') result += '$';
    result += letter;
  }
  return result;
}

std::string for_make(const std::string& path) { return escaped(fs::absolute(path)); }

/// In `--stamp *.cl` the stamp's name is forgotten, and a source that is never read stands for it.
void expect_own(const std::string& path, const std::string& mark) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return;
  if (OutputFile::is_stream(path)) return;
  std::string start(1 << 14, '\0');
  std::ifstream file(path, std::ios::binary);
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  const bool is_rule = mark.ends_with(':');
  if (start.empty() || (is_rule ? start.find(mark) < start.find('\n') : start == mark)) return;
  throw UsageError(text("will not overwrite ", path,
                        ", which an earlier --stamp did not write. The word after --stamp names "
                        "the file to write"));
}

}  // namespace

void write_stamp(const std::string& stamp, const std::vector<std::string>& files) {
  const std::string rule_path = stamp + ".d", mark = "checked\n";
  Outputs outputs;
  for (const std::string& file : files) outputs.protect(file == "-" ? "/dev/stdin" : file);
  expect_own(stamp, mark);
  // Only the name is compared, since a build folder may have been moved.
  expect_own(rule_path, escaped(fs::path(stamp).filename()) + ':');
  outputs.plan(stamp, {"a stamp", {".stamp", ".txt"}});
  outputs.plan(rule_path, {"a rule for make", {".d"}});

  std::string rule = for_make(stamp) + ':';
  for (const std::string& file : files) {
    if (file != "-") rule += text(" \\\n  ", for_make(file));
  }
  const auto write = [&](const std::string& path, const std::string& contents) {
    outputs.write(path,
                  [&](const Outputs::Sink& sink) { sink(std::as_bytes(std::span(contents))); });
  };
  write(rule_path, rule + '\n');
  write(stamp, mark);
  outputs.commit();
}

}  // namespace ossicle::command
