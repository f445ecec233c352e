#include <ossicle/source.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>

#include <ossicle/error.hpp>
#include <ossicle/prototype.hpp>

#include "function/macros.hpp"
#include "support/embedded.hpp"
#include "support/limits.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace {

std::string read_all(std::istream& stream) {
  if (!stream) throw SourceError("the source's stream cannot be read; was its file opened?");
  std::string contents;
  std::array<char, 16384> block;
  // The stream may have no end. What is past the limit is refused when it is parsed.
  std::istream reader(stream.rdbuf());
  while (reader && contents.size() <= limits::source_bytes)
    contents.append(block.data(), reader.read(block.data(), block.size()).gcount());
  if (reader.bad()) throw SourceError("the source's stream failed before its end");
  return contents;
}

bool is_macro_head(std::string_view head) {
  const std::string name = lower_case(std::string(head.substr(0, head.find('('))));
  return !name.empty() && (name[0] < '0' || name[0] > '9') &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos &&
         (name.size() == head.size() || head.ends_with(')'));
}

/// The options of OpenCL 1.2, and anything that looks like a vendor's own.
bool is_driver_option(const std::string& word) {
  if (!word.starts_with("-cl-")) return word.starts_with('-');
  const std::vector<std::string> standard = split(
      "single-precision-constant denorms-are-zero fp32-correctly-rounded-divide-sqrt opt-disable "
      "mad-enable no-signed-zeros unsafe-math-optimizations finite-math-only fast-relaxed-math "
      "kernel-arg-info strict-aliasing",
      " ");
  const std::string name = word.substr(4);
  return std::ranges::count(standard, name) > 0 ||
         std::ranges::any_of(split("std= nv- intel- amd- arm- qcom- img-", " "),
                             [&](const std::string& vendor) { return name.starts_with(vendor); });
}

/// The path and the text of a named source.
std::pair<std::string, std::string> look_up(const std::string& name,
                                            const std::vector<std::string>& folders) {
  std::vector<std::string> paths{name};
  for (const std::string& folder : folders) {
    const std::string path = std::filesystem::path(folder) / name;
    if (std::ranges::count(paths, path) == 0) paths.push_back(path);
  }
  for (const std::string& path : paths) {
    std::error_code ignored;
    const auto status = std::filesystem::status(path, ignored);
    if (exists(status) && !is_directory(status)) return {path, Source::file(path).text()};
  }
  std::vector<std::string> known;
  for (const auto& [embedded_name, bytes] : embedded_sources()) {
    if (embedded_name == name && !bytes) {
      throw SourceError(text("two different sources are embedded as `", name, '`'));
    }
    if (embedded_name == name) return {text(embedded_folder, '/', name), *bytes};
    known.push_back(embedded_name);
  }
  throw SourceError(text(
      "cannot find the source `", name, "`: there is no file ", quoted_list(paths), ", and ",
      known.empty() ? "no sources are embedded" : "the embedded sources are " + quoted_list(known),
      did_you_mean(name, known)));
}

}  // namespace

Source::Source(const char* text) {
  if (text == nullptr) throw SourceError("the source is a null pointer");
  text_ = text;
}

Source::Source(std::string text) : text_(std::move(text)) {}

Source::Source(std::string_view text) : text_(text) {}

Source::Source(std::istream& stream) : text_(read_all(stream)) {}

Source::Source(std::istream&& stream) : text_(read_all(stream)) {}

Source Source::file(const std::string& path) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  std::ifstream stream(path, std::ios::binary);
  if (!stream || is_folder) {
    throw SourceError(ossicle::text("cannot read the source file ", path, ": ",
                                    std::generic_category().message(is_folder ? EISDIR : errno)));
  }
  Source source(stream);
  source.name_ = path;
  return source;
}

Source Source::named(std::string name) {
  Source source("");
  source.name_ = std::move(name);
  source.to_be_found_ = true;
  return source;
}

Source Source::found(const std::vector<std::string>& folders) const {
  Source source = *this;
  if (!std::exchange(source.to_be_found_, false)) return source;
  std::vector<std::string> all = include_folders_;
  all.insert(all.end(), folders.begin(), folders.end());
  std::tie(source.name_, source.text_) = look_up(name_, all);
  return source;
}

Source& Source::entry(std::string name) {
  entry_ = std::move(name);
  return *this;
}

Source& Source::define(std::string name, std::string value) {
  if (!is_macro_head(name) || (name + value).find_first_of("\r\n") != std::string::npos) {
    throw SourceError(
        ossicle::text("cannot define `", name,
                      "`: a macro needs an identifier as its name, and one line as its value"));
  }
  std::erase_if(defines_, [&](const Define& earlier) { return earlier.name == name; });
  defines_.push_back({std::move(name), std::move(value)});
  return *this;
}

Source& Source::define_number(const std::string& name, detail::Number number, const void* value) {
  return define(name, number_literal(number, value));
}

Source& Source::include_folder(std::string path) {
  include_folders_.push_back(path.empty() ? "." : std::move(path));
  return *this;
}

Source& Source::options(std::string_view options) {
  std::istringstream words{std::string(options)};
  for (std::string word; words >> word;) {
    if (word.starts_with("-D") || word.starts_with("-I")) {
      std::string value = word.substr(2);
      if (value.empty() && !(words >> std::quoted(value))) {
        throw SourceError(ossicle::text("the build option ", word, " needs a value"));
      }
      const std::size_t equals = value.find('=');
      if (word[1] == 'I') {
        include_folder(value);
      } else {
        define(value.substr(0, equals),
               equals == std::string::npos ? "1" : value.substr(equals + 1));
      }
    } else if (word.starts_with("-cl-std=") && !word.starts_with("-cl-std=CL1.")) {
      throw SourceError(
          ossicle::text("the build option ", word, " is not supported: sources are OpenCL C 1.2"));
    } else if (is_driver_option(word)) {
      options_.push_back(word);
    } else {
      throw SourceError(ossicle::text('`', word, "` is not a build option"));
    }
  }
  return *this;
}

Prototype prototype_of(const Source& source) {
  return rewriter::read_prototype(source.found(), graph::MacroTable::current().typical());
}

}  // namespace ossicle
