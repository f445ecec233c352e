#include "edge_list.hpp"

#include <strings.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <stdexcept>
#include <string_view>
#include <unordered_map>

#include "text.hpp"

namespace samples {
namespace {

using Fields = std::vector<std::string>;

std::string_view separators_of(std::string_view line) {
  for (const std::string_view candidate : {"\t", ";", ","}) {
    if (split(line, candidate).size() == 2) return candidate;
  }
  return line.find_first_of(",;") == std::string_view::npos ? blanks : ",;";
}

bool is_number(const std::string& name) {
  return name.find_first_not_of("0123456789") == std::string::npos;
}

bool is_one_of(const std::string& name, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [&](auto word) { return strcasecmp(word, name.c_str()) == 0; });
}

bool are_titles(const std::string& from, const std::string& to) {
  return is_one_of(from, {"from", "source", "src"}) &&
         is_one_of(to, {"to", "target", "dst", "destination"});
}

/// The first edge has the first two names.
bool starts_with_header(const EdgeList& graph) {
  const std::vector<std::string>& names = graph.names;
  if (graph.to[0] != 1) return false;
  if (are_titles(names[0], names[1]) || are_titles(names[1], names[0])) return true;
  return names.size() > 2 && !is_number(names[0]) && !is_number(names[1]) &&
         std::all_of(names.begin() + 2, names.end(), is_number);
}

EdgeList parse(const std::string& path, std::string_view whole, std::size_t skip) {
  EdgeList graph;
  std::unordered_map<std::string, std::uint32_t> numbers;
  const auto node = [&](const std::string& name) {
    const auto [entry, is_new] = numbers.try_emplace(name, numbers.size());
    if (is_new) graph.names.push_back(name);
    if (numbers.size() > std::numeric_limits<std::uint32_t>::max())
      throw std::runtime_error(path + ": too many nodes");
    return entry->second;
  };

  std::string_view text = whole, separators;
  std::size_t first_number = 0;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = trimmed(take_line(text));
    if (number <= skip || line.find_first_not_of(",; \t") == std::string_view::npos ||
        line[0] == '#' || line[0] == '%') {
      continue;
    }
    if (first_number == 0) {
      first_number = number;
      separators = separators_of(line);
    }
    Fields fields = split(line, separators);
    if (fields.size() == 1 && separators == "\t") fields = split(line, blanks);
    if (fields.size() != 2 || fields[0].empty()) {
      throw std::runtime_error(
          path + ", line " + std::to_string(number) + ": '" + std::string(line.substr(0, 60)) +
          "' is not two nodes. Remove further columns, and leave out titles with --skip");
    }
    graph.from.push_back(node(fields[0]));
    graph.to.push_back(node(fields[1]));
  }
  if (graph.names.empty()) throw std::runtime_error(path + ": there are no edges");
  if (skip > 0 || !starts_with_header(graph)) return graph;
  std::fprintf(stderr, "%s: line %zu is taken as a header\n", path.c_str(), first_number);
  EdgeList edges = parse(path, whole, first_number);
  if (are_titles(graph.names[1], graph.names[0])) edges.from.swap(edges.to);
  return edges;
}

}  // namespace

EdgeList read_edge_list(const std::string& path, std::size_t skip) {
  return parse(path, read_text(path), skip);
}

}  // namespace samples
