#include <algorithm>
#include <iomanip>
#include <iostream>

#include "command.hpp"
#include "options.hpp"
#include "outputs/outputs.hpp"

namespace ossicle::command {
namespace {

const std::vector<Option> top_options{{"version", "", "print the version"}};

void print_example(std::ostream& stream, const Example& example) {
  stream << "  # " << example.meaning << "\n  " << example.line << '\n';
}

void print_overview(std::ostream& stream) {
  stream << "Usage: ossicle COMMAND [OPTION]... [ARGUMENT]...\n\n"
            "The command line of Ossicle, a library of algorithmic skeletons over OpenCL.\n\n"
            "Commands:\n";
  for (const Command& command : all_commands()) {
    stream << "  " << std::left << std::setw(10) << command.name << command.summary << '\n';
  }
  stream << '\n';
  print_options(stream, top_options);
  stream << "\nExamples:\n";
  for (const Command& command : all_commands()) print_example(stream, command.examples.at(0));
  stream << "\n`ossicle COMMAND --help` describes a command. The exit status is 0 for success,\n"
            "1 for a failure, and 2 for a mistake in the command line.\n";
}

void print_help(const Command& command) {
  std::cout << "Usage: ossicle " << command.name << " [OPTION]..."
            << (command.operands.empty() ? "" : " ") << command.operands << "\n\n"
            << command.description << "\n\n";
  print_options(std::cout, command.options);
  std::cout << "\nExamples:\n";
  for (const Example& example : command.examples) print_example(std::cout, example);
}

const Command& command_named(const std::string& name) {
  std::vector<std::string> names;
  std::ranges::transform(all_commands(), std::back_inserter(names), &Command::name);
  expect_one_of(name, names, "command");
  return *std::ranges::find(all_commands(), name, &Command::name);
}

int run_without_command(const std::vector<std::string>& words) {
  const Arguments arguments = parse_options(top_options, words);
  if (arguments.has("version")) {
    std::cout << "ossicle " OSSICLE_VERSION "\n";
    return success;
  }
  const bool asked = arguments.has("help");
  if (asked && !arguments.operands().empty()) {
    print_help(command_named(arguments.operands().front()));
  } else {
    print_overview(asked ? std::cout : std::cerr);
  }
  return asked ? success : misuse;
}

/// Appends the subcommand to `name` as soon as it is known.
int run(std::vector<std::string> words, std::string& name) {
  if (!words.empty() && words[0] == "help") words[0] = "--help";
  if (words.empty() || words[0].starts_with('-')) return run_without_command(words);

  const Command& command = command_named(words[0]);
  name += ' ' + command.name;
  const Arguments arguments = parse_options(command.options, {words.begin() + 1, words.end()});
  if (!arguments.has("help")) return command.run(arguments);
  print_help(command);
  return success;
}

}  // namespace
}  // namespace ossicle::command

int main(int argc, char** argv) {
  namespace command = ossicle::command;
  std::string name = "ossicle";
  try {
    const int status = command::run({argv + 1, argv + argc}, name);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const command::UsageError& error) {
    std::cerr << name << ": " << error.what() << "\nTry `" << name << " --help`.\n";
    return command::misuse;
  } catch (const ossicle::OutputNameError& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return command::misuse;
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return command::failure;
  }
}
