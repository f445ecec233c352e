#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>

namespace samples {

/// Binds a part of the command line to a variable, whose present value is the default.
/// `--name` takes a value, `NAME` is a required operand and `[NAME]` an optional one.
struct Option {
  Option(const char* name, std::size_t& count, const char* help, std::size_t least = 1)
      : name(name), help(help), count(&count), least(least) {}
  Option(const char* name, float& number, const char* help)
      : name(name), help(help), number(&number) {}
  Option(const char* name, std::string& text, const char* help)
      : name(name), help(help), text(&text) {}

  const char* name;
  const char* help;
  std::size_t* count = nullptr;
  std::size_t least = 0;
  float* number = nullptr;
  std::string* text = nullptr;
};

/// Fills the options' variables. Exits with 0 after `--help`; after a mistake, `run` returns 2.
void parse(int argc, char** argv, const char* summary, std::initializer_list<Option> options);

/// For a condition on the options: a mistake ends the sample like one that `parse` finds.
void require(bool condition, const char* mistake);

/// Calls `sample`, and turns an exception into a message and the exit status 1.
int run(void (*sample)(int argc, char** argv), int argc, char** argv);

}  // namespace samples
