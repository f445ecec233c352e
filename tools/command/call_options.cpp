#include "call_options.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace ossicle::command {

std::size_t place_in(const std::vector<std::string>& names, const std::string& word,
                     const char* noun) {
  expect_one_of(word, names, noun);
  return std::ranges::find(names, word) - names.begin();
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

Border border_option(const Arguments& arguments, Border otherwise) {
  const auto name = arguments.value("border");
  if (!name) return otherwise;
  return static_cast<Border>(place_in({"constant", "clamp", "mirror", "wrap"}, *name, "border"));
}

std::optional<Reach> reach_option(const Arguments& arguments) {
  constexpr std::size_t furthest = std::size_t{1} << 24;
  const auto reach = arguments.count("reach");
  if (!reach) return std::nullopt;
  if (*reach > furthest) throw UsageError(text("--reach is at most ", furthest));
  return Reach(static_cast<int>(*reach));
}

}  // namespace ossicle::command
