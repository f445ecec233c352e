#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "values.hpp"

namespace samples {

/// Binds a part of the command line to a variable, whose present value is the default.
/// `--name` is an option, `NAME` a required operand and `[NAME]` an optional one.
/// `--name X,Y` also says what the help calls the value.
struct Option {
  /// A `std::size_t` of at least `least`, a float, double or string, a `std::array` or
  /// `std::vector` of those with commas between, or a `std::optional` of any of them.
  template <class T>
  Option(std::string_view usage, T& variable, const char* help, std::size_t least = 1)
      : Option(usage, std::is_same_v<T, std::string> ? "TEXT" : "N", help, values::show(variable),
               [&variable, least](std::string_view text) { values::read(text, variable, least); }) {
  }

  /// A flag, which takes no value.
  Option(std::string_view usage, bool& flag, const char* help);

  /// One of `words`. They name an enum's members in their order.
  template <class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>>
  Option(std::string_view usage, Enum& variable, const char* help,
         std::initializer_list<const char*> words)
      : Option(usage, help, words, std::data(words)[static_cast<std::size_t>(variable)],
               [&variable](std::size_t place) { variable = static_cast<Enum>(place); }) {}
  Option(std::string_view usage, std::string& word, const char* help,
         std::initializer_list<const char*> words);

  std::string name;
  /// What the help calls the value. Empty for a flag.
  std::string placeholder;
  const char* help;
  std::string default_value;
  std::function<void(std::string_view)> assign;

 private:
  Option(std::string_view usage, const std::string& placeholder, const char* help,
         std::string default_value, std::function<void(std::string_view)> assign);
  Option(std::string_view usage, const char* help, const std::vector<const char*>& words,
         std::string default_value, const std::function<void(std::size_t)>& choose);
};

/// Fills the options' variables. Exits with 0 after `--help`; after a mistake, `run` returns 2.
void parse(int argc, char** argv, const char* summary, std::initializer_list<Option> options);

/// For a condition on the options: a mistake ends the sample like one that `parse` finds.
void require(bool condition, const std::string& mistake);

/// Calls `sample`, and turns an exception into a message and the exit status 1. The files that it
/// writes take their places only if it succeeds.
int run(void (*sample)(int argc, char** argv), int argc, char** argv);

}  // namespace samples
