#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <regex>
#include <sstream>
#include <string_view>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/positional_options.hpp>
#include <boost/program_options/variables_map.hpp>

#include "data.hpp"

namespace bench {
namespace {

namespace po = boost::program_options;

std::size_t parse_count(const std::string& option, std::string_view text) {
  const bool power = text.starts_with("2^");
  const char* last = text.data() + text.size();
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data() + (power ? 2 : 0), last, count);
  if (power) count = count < 64 ? std::size_t{1} << count : 0;
  if (error != std::errc() || end != last || count == 0 || count > Data::max_size) {
    throw UsageError(option + ": '" + std::string(text) + "' is not a number from 1 to 2^30");
  }
  return count;
}

std::vector<std::size_t> parse_sizes(std::string_view text) {
  std::vector<std::size_t> sizes;
  for (std::size_t first = 0; first <= text.size();) {
    const std::size_t comma = std::min(text.find(',', first), text.size());
    sizes.push_back(parse_count("--sizes", text.substr(first, comma - first)));
    first = comma + 1;
  }
  return sizes;
}

std::function<bool(const std::string&)> parse_filter(const std::string& text) {
  try {
    return [regex = std::regex(text)](const std::string& row) {
      return std::regex_search(row, regex);
    };
  } catch (const std::regex_error& error) {
    throw UsageError("--filter: '" + text + "' is not a regular expression: " + error.what());
  }
}

/// Parsing with it fills in `options`.
po::options_description described(Options& options) {
  const auto value = [](const char* name, const std::function<void(const std::string&)>& take) {
    return po::value<std::string>()->value_name(name)->notifier(take);
  };
  po::options_description description("Options", 100);
  auto add = description.add_options();
  add("device", po::value(&options.device)->value_name("SELECTOR"),
      "gpu, cpu or platform:device (default: the default context's first device)");
  add("filter", value("REGEX", [&](const auto& text) { options.filter = parse_filter(text); }),
      "only rows with a match in their name; `copy` comes along as the yardstick");
  add("sizes", value("N,N,...", [&](const auto& text) { options.sizes = parse_sizes(text); }),
      "numbers of elements, such as 1000003 or 2^24, up to 2^30\n"
      "(default: 2^28,100000007,100000 on a GPU; 2^26,25000009,100000 on a CPU)");
  add("rounds",
      value("N", [&](const auto& text) { options.rounds = parse_count("--rounds", text); }),
      "turns that each contender gets (default: 7)");
  add("tuning", po::bool_switch(&options.tuning),
      "the only peer is Ossicle without the tuning file");
  add("json", po::bool_switch(&options.json),
      "JSON on standard output, and the table on standard error");
  add("list", po::bool_switch(&options.list), "the rows and what they measure");
  add("help,h", po::bool_switch(&options.help), "this text");
  return description;
}

}  // namespace

std::string usage() {
  Options unused;
  std::ostringstream text;
  text << "Usage: ossicle-bench [options]\n\n"
          "Times Ossicle and its peers in turns on one device, after checking every result.\n\n"
       << described(unused)
       << "\nThe exit status is 1 if a contender failed or was wrong, and 2 for a mistake in the "
          "options.\n";
  return text.str();
}

Options parse_options(int argc, const char* const* argv) {
  Options options;
  const po::options_description description = described(options);
  const po::positional_options_description no_operands;
  // An abbreviation that works today would break when an option is added.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    po::command_line_parser parser(argc, argv);
    po::variables_map given;
    po::store(parser.options(description).positional(no_operands).style(style).run(), given);
    po::notify(given);
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
  return options;
}

}  // namespace bench
