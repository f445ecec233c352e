#include "command_line.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <span>
#include <stdexcept>
#include <string_view>

namespace samples {
namespace {

using Options = std::span<const Option>;

struct Mistake : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string program_name(int argc, char** argv) {
  const std::string path = argc > 0 ? argv[0] : "sample";
  return path.substr(path.rfind('/') + 1);
}

bool is_operand(const Option& option) { return option.name[0] != '-'; }

void print_help(const std::string& program, const char* summary, Options options) {
  std::printf("Usage: %s [options]", program.c_str());
  for (const Option& option : options) {
    if (is_operand(option)) std::printf(" %s", option.name);
  }
  std::printf("\n\n%s\n\n", summary);
  for (const Option& option : options) {
    const char* value = is_operand(option) ? "" : option.text ? " TEXT" : " N";
    std::printf("  %-18s %s", (std::string(option.name) + value).c_str(), option.help);
    if (option.count) std::printf(" (default: %zu)", *option.count);
    if (option.number) std::printf(" (default: %g)", *option.number);
    if (option.text && !option.text->empty()) std::printf(" (default: %s)", option.text->c_str());
    std::printf("\n");
  }
  std::printf("  %-18s this text\n\nOSSICLE_DEVICES chooses the devices, such as gpu or cpu,cpu.\n",
              "--help");
}

template <class T>
bool read_number(std::string_view text, T& number) {
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(last - text.size(), last, number);
  return error == std::errc() && end == last;
}

void assign(const Option& option, const std::string& value) {
  const auto refuse = [&](const std::string& wanted) {
    throw Mistake(option.name + (" needs " + wanted) + ", not '" + value + "'");
  };
  if (option.count && (!read_number(value, *option.count) || *option.count < option.least)) {
    refuse("a whole number of at least " + std::to_string(option.least));
  }
  if (option.number && (!read_number(value, *option.number) || !std::isfinite(*option.number))) {
    refuse("a number");
  }
  if (option.text) {
    if (value.empty()) refuse("some text");
    *option.text = value;
  }
}

void assign_all(std::span<char*> words, Options options) {
  auto operand = std::find_if(options.begin(), options.end(), is_operand);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string word = words[i];
    if (!word.starts_with('-')) {
      if (operand == options.end()) throw Mistake("unexpected '" + word + "'");
      assign(*operand, word);
      operand = std::find_if(operand + 1, options.end(), is_operand);
      continue;
    }
    const std::size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    const auto option = std::find_if(options.begin(), options.end(),
                                     [&](const Option& each) { return each.name == name; });
    if (option == options.end()) throw Mistake("unknown option '" + name + "'");
    if (equals == std::string::npos && ++i == words.size()) {
      throw Mistake(name + " needs a value");
    }
    assign(*option, equals == std::string::npos ? words[i] : word.substr(equals + 1));
  }
  if (operand != options.end() && operand->name[0] != '[') {
    throw Mistake(std::string(operand->name) + " is missing");
  }
}

}  // namespace

void parse(int argc, char** argv, const char* summary, std::initializer_list<Option> options) {
  const std::string program = program_name(argc, argv);
  const std::span<char*> words(argv + std::min(argc, 1), argv + argc);
  for (const std::string_view word : words) {
    if (word != "--help" && word != "-h") continue;
    print_help(program, summary, options);
    std::exit(0);
  }
  assign_all(words, options);
}

void require(bool condition, const char* mistake) {
  if (!condition) throw Mistake(mistake);
}

int run(void (*sample)(int argc, char** argv), int argc, char** argv) {
  try {
    sample(argc, argv);
    return 0;
  } catch (const Mistake& error) {
    const std::string program = program_name(argc, argv);
    std::fprintf(stderr, "%s: %s\nTry '%s --help'.\n", program.c_str(), error.what(),
                 program.c_str());
    return 2;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", program_name(argc, argv).c_str(), error.what());
    return 1;
  }
}

}  // namespace samples
