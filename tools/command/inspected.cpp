#include "inspected.hpp"

#include <filesystem>

#include <ossicle/detail/registry.hpp>

#include "shared_options.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

/// The length of a leading `file:line:column: ` or `file: `, or 0.
std::size_t length_of_place(const std::string& line) {
  for (std::size_t end = line.find(": "); end != std::string::npos;
       end = line.find(": ", end + 1)) {
    const std::size_t before = line.find_last_not_of("0123456789:", end);
    if (split(line.substr(before + 1, end - before - 1), ":").size() >= 2) return end + 2;
  }
  const std::size_t end = line.find(": ");
  std::error_code ignored;
  const bool is_file =
      line.starts_with('<') || std::filesystem::exists(line.substr(0, end), ignored);
  return end != std::string::npos && is_file ? end + 2 : 0;
}

}  // namespace

std::vector<Option> with_inspection_options(std::vector<Option> options) {
  options.push_back({"structs", "FILE",
                     "OpenCL C definitions of the structs that a program would give with "
                     "OSSICLE_STRUCT",
                     true});
  return with_source_options(std::move(options));
}

InspectedSources::InspectedSources(const Arguments& arguments) : arguments_(&arguments) {
  for (const std::string& path : arguments.values("structs")) {
    const detail::Structs found = detail::structs_of(file(path));
    for (const detail::Type& type : found.types)
      structs_.push_back(&detail::registry::interned(type));
    files_read_.push_back(path);
    files_read_.insert(files_read_.end(), found.included.begin(), found.included.end());
  }
}

Source InspectedSources::file(const std::string& path) const {
  Source source = source_file(path, *arguments_);
  for (const detail::Type* type : structs_) source.uses(*type);
  return source;
}

std::string as_diagnostics(const std::string& messages, std::string_view severity) {
  std::string result;
  for (std::string line : split(messages, "\n")) {
    const std::size_t place = length_of_place(line);
    const std::string_view message = std::string_view(line).substr(place);
    const bool is_excerpt = line.starts_with("  ");
    if (!is_excerpt && !message.starts_with("warning: ")) {
      line.insert(place, text(message.starts_with("to match this") ? "note" : severity, ": "));
    }
    result += line + '\n';
  }
  return result;
}

}  // namespace ossicle::command
