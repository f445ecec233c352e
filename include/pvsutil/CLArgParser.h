#pragma once

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <pvsutil/detail/Arg.h>

namespace pvsutil {
namespace cmdline {

struct Version {
  explicit Version(std::string words) : text(std::move(words)) {}
  std::string text;
};

}  // namespace cmdline

/// Fills options from the command line. Mistakes throw `std::invalid_argument`.
class CLArgParser {
 public:
  explicit CLArgParser(cmdline::Description description,
                       std::optional<cmdline::Version> version = std::nullopt)
      : description_(std::move(description)), version_(std::move(version)) {}

  /// The options, or pointers to them. They must live until `parse`.
  template <class... Options>
  CLArgParser& add(Options&&... options) {
    (keep(std::forward<Options>(options)), ...);
    return *this;
  }

  /// `--help`, and `--version` if there is one, print and exit with 0.
  void parse(int argc, const char* const* argv) const {
    for (int i = 1; i < argc; ++i) {
      const std::string word = argv[i];
      cmdline::BaseOption* const option = find(word);
      if (option == nullptr) answer(word, argv[0]);
      if (option->takes_value && ++i == argc) throw std::invalid_argument(word + " needs a value");
      try {
        option->assign(argv[i]);
      } catch (const std::logic_error& error) {
        throw std::invalid_argument(word + ": " + error.what());
      }
    }
    for (const cmdline::BaseOption* option : options_) {
      if (!option->has_value()) throw std::invalid_argument(option->name() + " is missing");
    }
  }

 private:
  void keep(cmdline::BaseOption& option) {
    for (const std::string& word : option.flags.words) {
      if (find(word) != nullptr) throw std::invalid_argument("two options are called " + word);
    }
    options_.push_back(&option);
  }
  void keep(cmdline::BaseOption* option) { keep(*option); }

  cmdline::BaseOption* find(const std::string& word) const {
    for (cmdline::BaseOption* option : options_) {
      if (std::ranges::count(option->flags.words, word) > 0) return option;
    }
    return nullptr;
  }

  /// To a word that names none of the program's options.
  [[noreturn]] void answer(const std::string& word, const char* program) const {
    if (word == "--version" && version_) {
      std::cout << version_->text << '\n';
    } else if (word == "--help") {
      print_help(program);
    } else {
      throw std::invalid_argument("unknown option '" + word + "'; try --help");
    }
    std::exit(EXIT_SUCCESS);
  }

  void print_help(const char* program) const {
    std::cout << description_.text << "\n\nUsage: " << program << " [options]\n";
    for (const cmdline::BaseOption* option : options_) {
      const char* before = "  ";
      for (const std::string& word : option->flags.words) {
        std::cout << std::exchange(before, ", ") << word;
      }
      std::cout << (option->takes_value ? " VALUE" : "") << "\n      " << option->description.text
                << (option->remark.empty() ? "" : " (" + option->remark + ')') << '\n';
    }
    std::cout << "  --help\n" << (version_ ? "  --version\n" : "");
  }

  cmdline::Description description_;
  std::optional<cmdline::Version> version_;
  std::vector<cmdline::BaseOption*> options_;
};

}  // namespace pvsutil
