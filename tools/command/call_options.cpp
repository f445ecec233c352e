#include "call_options.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace ossicle::command {
namespace {

using Kind = registry::Option::Kind;

/// What the help calls an option's value.
const char* value_name(Kind kind) {
  if (kind == Kind::count || kind == Kind::repetitions) return "COUNT";
  if (kind == Kind::choice) return "KIND";
  return kind == Kind::value ? "VALUE" : kind == Kind::function ? "FUNCTION" : "";
}

}  // namespace

Entry entry_in(const Source& source, std::string_view remedy) {
  return registry::entry_of(source, remedy, "`ossicle show kernel` takes kernels");
}

std::vector<std::string> operation_names() {
  std::vector<std::string> names;
  for (const Operation& each : registry::operations()) names.emplace_back(each.name);
  return names;
}

std::vector<std::string> operations_where(const std::function<bool(const Operation&)>& holds) {
  std::vector<std::string> names;
  for (const Operation& each : registry::operations()) {
    const bool is_covered = !names.empty() && each.name.starts_with(names.back() + '.');
    if (!is_covered && holds(each)) names.emplace_back(each.name);
  }
  return names;
}

std::vector<Option> operation_options() {
  std::vector<Option> all;
  for (const Operation& operation : registry::operations()) {
    for (const registry::Option& option : operation.options) {
      const auto shares_it = [&](const Operation& other) {
        const registry::Option* own = other.option(option.name);
        return own != nullptr && own->help == option.help;
      };
      const std::vector<std::string> users = operations_where(shares_it);
      if (users[0] != operation.name) continue;
      const std::string help = text(join(users, ", "), ": ", option.help);
      if (const auto known = std::ranges::find(all, option.name, &Option::names);
          known != all.end()) {
        known->help += "; " + help;
      } else {
        all.push_back({text(option.name), value_name(option.kind), help});
      }
    }
  }
  return all;
}

std::size_t place_in(const std::vector<std::string>& names, const std::string& word,
                     const char* noun) {
  expect_one_of(word, names, noun);
  return std::ranges::find(names, word) - names.begin();
}

registry::Setting plain_setting(const registry::Option& option, const Arguments& arguments,
                                std::string_view word) {
  if (option.kind == Kind::flag || option.kind == Kind::promise) return {};
  if (option.kind != Kind::choice) return *arguments.count(word);
  return place_in(option.choices, *arguments.value(word), text(option.name).c_str());
}

std::optional<detail::Shape> shape_option(const Arguments& arguments, const char* option) {
  if (!arguments.has(option)) return std::nullopt;
  const std::string given = *arguments.value(option);
  const std::vector<std::string> words = split(given, "x");
  const auto is_extent = [](const std::string& word) {
    return word.size() < 19 && word.find_first_not_of("0123456789") == std::string::npos &&
           std::stoull(word) > 0;
  };
  if (words.empty() || words.size() > 3 || join(words, "x") != given ||
      !std::ranges::all_of(words, is_extent)) {
    throw UsageError(
        text("--", option, " takes extents above 0, such as 1000 or 480x640, not `", given, '`'));
  }
  const auto from_end = [&](std::size_t k) -> std::size_t {
    return k < words.size() ? std::stoull(words[words.size() - 1 - k]) : 1;
  };
  return detail::checked({static_cast<int>(words.size()), from_end(2), from_end(1), from_end(0)});
}

}  // namespace ossicle::command
