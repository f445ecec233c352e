#include "command.hpp"

#include <algorithm>
#include <charconv>

#include "support/spelling.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

std::vector<Command>& registered() {
  static std::vector<Command> commands;
  return commands;
}

}  // namespace

std::optional<std::string> Arguments::value(std::string_view option) const {
  const std::vector<std::string> all = values(option);
  if (all.empty()) return std::nullopt;
  return all.back();
}

std::vector<std::string> Arguments::values(std::string_view option) const {
  std::vector<std::string> found;
  for (const Word& word : words_) {
    if (word.option == option) found.push_back(word.value);
  }
  return found;
}

std::optional<std::size_t> Arguments::count(std::string_view option, std::size_t least) const {
  const std::optional<std::string> given = value(option);
  if (!given) return std::nullopt;
  std::size_t number = 0;
  const char* last = given->data() + given->size();
  const auto [end, error] = std::from_chars(given->data(), last, number);
  if (error != std::errc() || end != last || number < least) {
    throw UsageError(text("--", option, " takes a whole number",
                          least > 0 ? text(" of at least ", least) : "", ", not `", *given, '`'));
  }
  return number;
}

std::vector<std::string> Arguments::operands(const std::vector<std::string>& names) const {
  std::vector<std::string> given = operands();
  if (given.size() < names.size()) throw UsageError(text(names[given.size()], " is missing"));
  if (given.size() > names.size()) {
    throw UsageError(text("unexpected argument `", given[names.size()], '`'));
  }
  return given;
}

Registration::Registration(Command command) {
  const auto place = std::ranges::upper_bound(registered(), command.name, {}, &Command::name);
  registered().insert(place, std::move(command));
}

std::string wrapped(std::string_view words, std::string_view indent) {
  std::vector<std::string> lines;
  for (const std::string& word : split(words, " ")) {
    if (lines.empty() || lines.back().size() + word.size() >= 80) {
      lines.push_back(text(indent, word));
    } else {
      lines.back() += ' ' + word;
    }
  }
  return join(lines, "\n");
}

const std::vector<Command>& all_commands() { return registered(); }

void expect_one_of(const std::string& word, const std::vector<std::string>& known,
                   std::string_view noun) {
  if (std::ranges::count(known, word) > 0) return;
  const std::string nearest = did_you_mean(word, known);
  throw UsageError(text("unknown ", noun, " `", word, '`',
                        nearest.empty() ? "; choose from " + quoted_list(known) : nearest));
}

}  // namespace ossicle::command
