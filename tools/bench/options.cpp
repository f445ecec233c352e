#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <regex>
#include <string_view>

#include "data.hpp"

namespace bench {

const char* const usage = R"(Usage: ossicle-bench [options]

Times Ossicle and its peers in turns on one device, after checking every result.

  --device SELECTOR  gpu, cpu or platform:device (default: the default context's first device)
  --filter REGEX     only rows with a match in their name; `copy` comes along as the yardstick
  --sizes N,N,...    numbers of elements, such as 1000003 or 2^24, up to 2^30
                     (default: 2^28,100000007,100000 on a GPU; 2^26,25000009,100000 on a CPU)
  --rounds N         turns that each contender gets (default: 7)
  --tuning           the only peer is Ossicle without the tuning file
  --json             JSON on standard output, and the table on standard error
  --list             the rows and what they measure
  --help             this text

The exit status is 1 if a contender failed or was wrong, and 2 for a mistake in the options.
)";

namespace {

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

}  // namespace

Options parse_options(int argc, const char* const* argv) {
  Options options;
  for (int i = 1; i < argc; ++i) {
    const std::string option = argv[i];
    const auto value = [&] {
      if (++i == argc) throw UsageError(option + " needs a value");
      return argv[i];
    };
    if (option == "--help" || option == "-h") {
      options.help = true;
    } else if (option == "--list") {
      options.list = true;
    } else if (option == "--json") {
      options.json = true;
    } else if (option == "--tuning") {
      options.tuning = true;
    } else if (option == "--device") {
      options.device = value();
    } else if (option == "--filter") {
      options.filter = parse_filter(value());
    } else if (option == "--sizes") {
      options.sizes = parse_sizes(value());
    } else if (option == "--rounds") {
      options.rounds = parse_count(option, value());
    } else {
      throw UsageError("unknown option '" + option + "'");
    }
  }
  return options;
}

}  // namespace bench
