#include "edge_list.hpp"

#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <limits>
#include <stdexcept>
#include <string_view>
#include <unordered_map>

#include "text.hpp"

namespace samples {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

struct Line {
  std::size_t number = 0;
  std::string_view text;
  std::vector<std::string> fields;
  /// NetworkX ends a line with the edge's attributes, as in `{'weight': 2}`.
  std::string_view attributes;
};

/// The lines that are neither empty nor comments. The first decides what separates the fields.
class Lines {
 public:
  Lines(std::string_view text, std::size_t skip) : rest_(text), skip_(skip) {}

  std::optional<Line> next() {
    while (!rest_.empty()) {
      const std::string_view text = trimmed(take_line(rest_));
      if (++number_ > skip_ && text.find_first_not_of(",; \t") != nowhere && text[0] != '#' &&
          text[0] != '%') {
        return parsed(text);
      }
    }
    return std::nullopt;
  }

 private:
  static std::string_view separators_of(std::string_view nodes) {
    for (const std::string_view candidate : {"\t", ";", ","}) {
      if (split(nodes, candidate).size() >= 2) return candidate;
    }
    return nodes.find_first_of(",;") == nowhere ? blanks : ",;";
  }

  Line parsed(std::string_view text) {
    const std::size_t brace =
        text.ends_with('}') ? std::min(text.find("{'"), text.find("{}")) : nowhere;
    const std::string_view front = text.substr(0, brace);
    if (separators_.empty()) separators_ = separators_of(front);
    Line line{number_, text, split(front, separators_), text.substr(front.size())};
    if (line.fields.size() == 1 && separators_ == "\t") line.fields = split(front, blanks);
    return line;
  }

  std::string_view rest_, separators_;
  std::size_t skip_, number_ = 0;
};

bool is_whole(std::string_view word) { return word.find_first_not_of("0123456789") == nowhere; }

/// A decimal comma is accepted where it cannot separate thousands.
std::optional<double> number_in(std::string word) {
  const std::size_t comma = word.find(',');
  if (comma != nowhere && (word.size() - comma != 4 || word.starts_with("0,"))) word[comma] = '.';
  double value = 0;
  const char* last = word.data() + word.size();
  const auto [end, error] =
      std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), last, value);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

bool is_one_of(const std::string& name, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [&](auto word) { return strcasecmp(word, name.c_str()) == 0; });
}

bool are_titles(const std::string& from, const std::string& to) {
  return is_one_of(from, {"from", "source", "src"}) &&
         is_one_of(to, {"to", "target", "dst", "destination"});
}

bool is_weight_title(const std::string& name) { return is_one_of(name, {"weight", "weights"}); }

/// The text after `'weight':`, or nothing. NumPy 2 wraps a number as in `np.float64(0.5)`.
std::string weight_among(std::string_view attributes) {
  constexpr std::string_view key = "'weight':";
  const std::size_t found = attributes.find(key);
  if (found == nowhere) return "";
  std::string_view value = trimmed(attributes.substr(found + key.size()));
  if (value.starts_with("np.")) value.remove_prefix(value.find('(') + 1);
  return std::string(value.substr(0, value.find_first_of(",)}")));
}

class Reader {
 public:
  Reader(std::string path, Weights weights) : path_(std::move(path)), weights_(weights) {}

  EdgeList read(Lines lines, std::optional<std::size_t> skip) {
    const std::optional<Line> first = lines.next();
    if (first) expect_two_nodes(*first);
    if (first && is_header(*first, lines, skip)) {
      follow(*first);
    } else if (first) {
      add(*first);
    }
    while (const std::optional<Line> line = lines.next()) add(*line);
    if (graph_.names.empty()) throw std::runtime_error(path_ + ": there are no edges");
    if (first_bare_ && !are_surely_weights_) {
      refuse(*first_bare_,
             "has a third column, which may be a weight, a time or a further node. Give --weights "
             "yes to weigh the edges by it, or --weights no to leave it out");
    }
    return std::move(graph_);
  }

 private:
  [[noreturn]] void refuse(const Line& line, const std::string& fault) const {
    throw std::runtime_error(path_ + ", line " + std::to_string(line.number) + ": '" +
                             std::string(line.text.substr(0, 60)) + "' " + fault);
  }

  void expect_two_nodes(const Line& line) const {
    if (line.fields.size() >= 2 && !line.fields[0].empty() && !line.fields[1].empty()) return;
    refuse(line, "is not two nodes. Leave out titles with --skip");
  }

  bool is_header(const Line& first, Lines rest, std::optional<std::size_t> skip) const {
    const std::vector<std::string>& words = first.fields;
    if (are_titles(words[0], words[1]) || are_titles(words[1], words[0])) return true;
    if (std::any_of(words.begin() + 2, words.end(), is_weight_title)) return true;
    const auto is_number = [](const std::string& word) { return number_in(word).has_value(); };
    const bool has_data = !first.attributes.empty() || std::ranges::any_of(words, is_number);
    if (skip > 0U || has_data || words[0] == words[1]) return false;

    bool are_numbers = true, has_more = false;
    while (const std::optional<Line> line = rest.next()) {
      expect_two_nodes(*line);
      for (const std::string& node : {line->fields[0], line->fields[1]}) {
        if (node == words[0] || node == words[1]) return false;
        are_numbers &= is_whole(node);
      }
      has_more = true;
    }
    if (!has_more || are_numbers) return has_more;
    if (skip) return false;
    refuse(first, "may be a header, since neither name comes again. If it is one, give --skip " +
                      std::to_string(first.number) + "; if it is an edge, give --skip 0");
  }

  void follow(const Line& header) {
    std::fprintf(stderr, "%s: line %zu is taken as a header\n", path_.c_str(), header.number);
    const std::vector<std::string>& words = header.fields;
    is_reversed_ = are_titles(words[1], words[0]);
    const auto title = std::find_if(words.begin() + 2, words.end(), is_weight_title);
    if (title != words.end() && weights_ != Weights::no) {
      weights_ = Weights::yes;
      weight_column_ = static_cast<std::size_t>(title - words.begin());
    } else if (words.size() > 2 && weights_ == Weights::automatic) {
      refuse(header,
             "has more than two columns, and none is called weight. Give --weights yes to "
             "weigh the edges by the third, or --weights no to leave the rest out");
    }
  }

  float weight_of(const Line& line) {
    if (weights_ == Weights::no) return 1;
    const bool is_bare = line.fields.size() > weight_column_;
    const std::string word = is_bare ? line.fields[weight_column_] : weight_among(line.attributes);
    if (is_bare && weights_ == Weights::automatic) {
      if (line.fields.size() > 3 || !number_in(word)) {
        refuse(line,
               "is not two nodes and a weight. Leave out titles with --skip, and further "
               "columns with --weights no");
      }
      if (!first_bare_) first_bare_ = line;
      // Neither a node nor a time is a small number with a point.
      are_surely_weights_ |= !is_whole(word) && *number_in(word) < 1e6;
    }
    if (word.empty()) return 1;
    // The bounds keep the sums of weights within a float.
    const double weight = number_in(word).value_or(-1);
    if (weight != 0 && !(weight >= 1e-30 && weight <= 1e30)) {
      refuse(line, "has the weight '" + word +
                       "', which is neither 0 nor a number from 1e-30 to 1e30. To leave the "
                       "weights out, give --weights no");
    }
    return static_cast<float>(weight);
  }

  std::uint32_t node(const std::string& name) {
    const auto [entry, is_new] = numbers_.try_emplace(name, numbers_.size());
    if (is_new) graph_.names.push_back(name);
    if (numbers_.size() > std::numeric_limits<std::uint32_t>::max())
      throw std::runtime_error(path_ + ": too many nodes");
    return entry->second;
  }

  void add(const Line& line) {
    expect_two_nodes(line);
    (is_reversed_ ? graph_.to : graph_.from).push_back(node(line.fields[0]));
    (is_reversed_ ? graph_.from : graph_.to).push_back(node(line.fields[1]));
    graph_.weights.push_back(weight_of(line));
  }

  std::string path_;
  Weights weights_;
  std::size_t weight_column_ = 2;
  bool is_reversed_ = false, are_surely_weights_ = false;
  /// The first line with a third column that nothing calls a weight.
  std::optional<Line> first_bare_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
  EdgeList graph_;
};

}  // namespace

EdgeList read_edge_list(const std::string& path, std::optional<std::size_t> skip, Weights weights) {
  const std::string text = read_text(path);
  if (!skip && text.starts_with("%%MatrixMarket")) {
    throw std::runtime_error(path +
                             ": a Matrix Market file has its size in place of the first "
                             "edge. Leave out the lines up to that one with --skip");
  }
  return Reader(path, weights).read({text, skip.value_or(0)}, skip);
}

}  // namespace samples
