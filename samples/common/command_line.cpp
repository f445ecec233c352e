#include "command_line.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "files.hpp"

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

std::string joined(const std::vector<const char*>& words, const char* between) {
  std::string text;
  for (const char* word : words) text.append(text.empty() ? "" : between).append(word);
  return text;
}

void print_help(const std::string& program, const char* summary, Options options) {
  constexpr int width = 18;
  std::printf("Usage: %s [options]", program.c_str());
  for (const Option& option : options) {
    if (is_operand(option)) std::printf(" %s", option.name.c_str());
  }
  std::printf("\n\n%s\n\n", summary);
  for (const Option& option : options) {
    std::string usage = option.name;
    if (!is_operand(option) && !option.placeholder.empty()) usage += " " + option.placeholder;
    if (usage.size() > width) usage += "\n" + std::string(width + 2, ' ');
    std::printf("  %-*s %s", width, usage.c_str(), option.help);
    if (!option.default_value.empty()) std::printf(" (default: %s)", option.default_value.c_str());
    std::printf("\n");
  }
  std::printf("  %-*s this text\n\nOSSICLE_DEVICES chooses the devices, such as gpu or cpu,cpu.\n",
              width, "--help");
}

void assign(const Option& option, const std::string& value) {
  try {
    option.assign(value);
  } catch (const values::Wanted& wanted) {
    throw Mistake(option.name + " needs " + wanted.what + ", not '" + value + "'");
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
    if (option->placeholder.empty()) {
      if (equals != std::string::npos) throw Mistake(name + " takes no value");
      assign(*option, "");
      continue;
    }
    if (equals == std::string::npos && ++i == words.size()) {
      throw Mistake(name + " needs a value");
    }
    assign(*option, equals == std::string::npos ? words[i] : word.substr(equals + 1));
  }
  if (operand != options.end() && operand->name[0] != '[') {
    throw Mistake(operand->name + " is missing");
  }
}

}  // namespace

Option::Option(std::string_view usage, const std::string& placeholder, const char* help,
               std::string default_value, std::function<void(std::string_view)> assign)
    : name(usage.substr(0, usage.find(' '))),
      placeholder(name == usage ? placeholder : usage.substr(name.size() + 1)),
      help(help),
      default_value(std::move(default_value)),
      assign(std::move(assign)) {}

Option::Option(std::string_view usage, bool& flag, const char* help)
    : Option(usage, "", help, "", [&flag](std::string_view) { flag = true; }) {}

Option::Option(std::string_view usage, const char* help, const std::vector<const char*>& words,
               std::string default_value, const std::function<void(std::size_t)>& choose)
    : Option(usage, joined(words, "|"), help, std::move(default_value),
             [words, choose](std::string_view text) {
               const auto word = std::find(words.begin(), words.end(), text);
               if (word == words.end()) throw values::Wanted{"one of " + joined(words, ", ")};
               choose(static_cast<std::size_t>(word - words.begin()));
             }) {}

Option::Option(std::string_view usage, std::string& word, const char* help,
               std::initializer_list<const char*> words)
    : Option(usage, help, words, word,
             [&word, all = std::vector(words)](std::size_t place) { word = all[place]; }) {}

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

void require(bool condition, const std::string& mistake) {
  if (!condition) throw Mistake(mistake);
}

int run(void (*sample)(int argc, char** argv), int argc, char** argv) {
  try {
    all_or_nothing([&] { sample(argc, argv); });
    return 0;
  } catch (const Mistake& error) {
    const std::string program = program_name(argc, argv);
    std::fprintf(stderr, "%s: %s\nTry '%s --help'.\n", program.c_str(), error.what(),
                 program.c_str());
    return 2;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", program_name(argc, argv).c_str(), error.what());
    return dynamic_cast<const ossicle::OutputNameError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace samples
