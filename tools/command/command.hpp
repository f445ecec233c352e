#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// A subcommand is one file in this folder that defines a Registration:
//
//   const Registration registration{{
//       .name = "greet",
//       .summary = "Say hello",
//       .operands = "NAME",
//       .description = "Greets NAME on standard output.",
//       .options = {{"times,n", "COUNT", "how often"}},
//       .examples = {{"ossicle greet world -n 2", "Twice"}},
//       .run = greet,
//   }};
//
// `run` returns the exit status. An exception is printed, and gives `misuse` if it is a UsageError
// and `failure` otherwise.

namespace ossicle::command {

inline constexpr int success = 0;
inline constexpr int failure = 1;
inline constexpr int misuse = 2;

/// The command line itself is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Option {
  /// The long name, and after a comma the letter if there is one: `define,D`.
  std::string names;
  /// What the help calls its value. Empty for a switch.
  std::string value;
  std::string help;
  bool repeats = false;
};

/// A parsed command line. Options go by their long names.
class Arguments {
 public:
  struct Word {
    /// Empty for an operand.
    std::string option;
    std::string value;
  };

  explicit Arguments(std::vector<Word> words) : words_(std::move(words)) {}

  /// Options and operands in the order in which they were given.
  const std::vector<Word>& words() const { return words_; }

  bool has(std::string_view option) const { return value(option).has_value(); }
  std::optional<std::string> value(std::string_view option) const;
  std::vector<std::string> values(std::string_view option) const;
  /// Throws UsageError unless the value is a whole number of at least `least`.
  std::optional<std::size_t> count(std::string_view option, std::size_t least = 0) const;

  std::vector<std::string> operands() const { return values(""); }
  /// One operand for each of `names`. Throws UsageError, with the name, if one lacks or is left
  /// over.
  std::vector<std::string> operands(const std::vector<std::string>& names) const;

 private:
  std::vector<Word> words_;
};

struct Example {
  std::string line;
  std::string meaning;
};

struct Command {
  std::string name;
  /// Its line in `ossicle --help`, where the first of its examples appears too.
  std::string summary;
  /// For the usage line, such as `SKELETON FILE`.
  std::string operands;
  /// Printed as it is, so broken into lines of up to 80 columns.
  std::string description;
  std::vector<Option> options;
  std::vector<Example> examples;
  int (*run)(const Arguments&);
};

class Registration {
 public:
  explicit Registration(Command command);
};

/// Breaks running text into lines of up to 80 columns, each of which begins with `indent`.
std::string wrapped(std::string_view words, std::string_view indent = "");

/// By name.
const std::vector<Command>& all_commands();

/// Throws UsageError, with the nearest match, unless `word` is one of `known`. `noun` is such as
/// "skeleton".
void expect_one_of(const std::string& word, const std::vector<std::string>& known,
                   std::string_view noun);

}  // namespace ossicle::command
