#include "options.hpp"

#include <algorithm>
#include <ostream>

#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "support/spelling.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

namespace po = boost::program_options;

std::string long_name(const Option& option) {
  return option.names.substr(0, option.names.find(','));
}

po::options_description described(const std::vector<Option>& options) {
  po::options_description description("Options");
  auto add = description.add_options();
  for (const Option& option : options) {
    if (option.value.empty()) {
      add(option.names.c_str(), option.help.c_str());
    } else {
      add(option.names.c_str(), po::value<std::string>()->value_name(option.value),
          option.help.c_str());
    }
  }
  add("help,h", "print this help");
  return description;
}

/// A negative number is an operand or a value, and no bundle of short options.
std::vector<po::option> take_negative_number(std::vector<std::string>& words) {
  const std::string word = words.front();
  const bool has_digits = word.starts_with('-') && word.find_first_of("0123456789.") == 1;
  if (!has_digits && !word.starts_with("-inf")) return {};
  words.erase(words.begin());
  po::option operand("", {word});
  operand.original_tokens = {word};
  return {operand};
}

std::vector<po::option> parsed(const std::vector<Option>& options,
                               const std::vector<std::string>& words) {
  const po::options_description description = described(options);
  // An abbreviation that works today would break when a later release adds an option.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words)
        .options(description)
        .style(style)
        .extra_style_parser(take_negative_number)
        .run()
        .options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known{"help"};
    std::ranges::transform(options, std::back_inserter(known), long_name);
    const std::string given = error.get_option_name();
    const std::string name = given.substr(0, given.find('='));
    std::string nearest = name.starts_with("--") ? did_you_mean(name.substr(2), known) : "";
    if (!nearest.empty()) nearest.insert(nearest.find('`') + 1, "--");
    throw UsageError(text("unknown option `", name, '`', nearest));
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
}

}  // namespace

Arguments parse_options(const std::vector<Option>& options, const std::vector<std::string>& words) {
  std::vector<Arguments::Word> found;
  for (const po::option& option : parsed(options, words)) {
    found.push_back({option.string_key, option.value.empty() ? "" : option.value.front()});
  }
  Arguments arguments(std::move(found));
  for (const Option& option : options) {
    if (!option.repeats && arguments.values(long_name(option)).size() > 1) {
      throw UsageError(text("--", long_name(option), " is given more than once"));
    }
  }
  return arguments;
}

void print_options(std::ostream& stream, const std::vector<Option>& options) {
  stream << described(options);
}

}  // namespace ossicle::command
