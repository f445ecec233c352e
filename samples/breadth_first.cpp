// Breadth-first search. Each level expands the frontier into its edges as segments, so a node with
// a million links is no slower than a million nodes with one.

#include <algorithm>
#include <cstdio>

#include <ossicle/ossicle.hpp>
#include <ossicle/rearrange.hpp>
#include <ossicle/segments.hpp>

#include "common/command_line.hpp"
#include "common/edge_list.hpp"

using namespace ossicle;
using Node = std::uint32_t;

const Sort<Node> ascending;
const Map<Node(Index)> as_node{"uint func(Index i) { return i; }"};
const Map<Index(Node)> degree{
    "Index func(uint node, global const Index* first) { return first[node + 1] - first[node]; }"};
const Zip<Node(Node, Index)> neighbour{R"(
  uint func(uint node, Index k, global const Index* first, global const uint* to) {
    return to[first[node] + k];
  })"};
const Filter<Node> is_new{
    "bool func(uint node, global const int* levels) { return levels[node] < 0; }"};

/// For each node, the fewest edges that lead to it from `source`, or -1.
Vector<int> search(const samples::EdgeList& graph, Node source) {
  const std::size_t nodes = graph.names.size();
  const auto [from, to] = ascending.by_key(graph.from, graph.to);
  const Vector<Index> first = ascending.lower_bound(from, as_node(indices(nodes + 1)));

  Vector<int> levels(nodes, -1);
  Vector<Node> frontier{source};
  for (int level = 0; !frontier.empty(); ++level) {
    scatter(out(levels), Vector<int>(frontier.size(), level), frontier);
    const Segments edges = Segments::of_sizes(degree(frontier, first));
    frontier = unique(ascending(
        is_new(neighbour(gather(frontier, edges.owners()), edges.places(), first, to), levels)));
  }
  return levels;
}

void sample(int argc, char** argv) {
  std::string path;
  std::optional<std::string> start;
  std::optional<std::size_t> skip;
  samples::Weights weights = samples::Weights::automatic;
  bool lists = false;
  samples::parse(
      argc, argv,
      "Finds how many edges of a directed graph lead from one node to each of the others.\n"
      "The file is an edge list, as for pagerank. Weights play no part.",
      {{"FILE", path, "the edge list"},
       {"--from NODE", start, "where to begin, if not at the file's first node"},
       {"--list", lists, "print each node's distance"},
       {"--skip", skip, "lines of title or header to leave out", 0},
       {"--weights", weights, "whether a third column weighs the edges", {"auto", "yes", "no"}}});
  const samples::EdgeList graph = samples::read_edge_list(path, skip, weights);
  const auto source = std::ranges::find(graph.names, start.value_or(graph.names[0]));
  if (source == graph.names.end())
    throw std::runtime_error(path + " has no node '" + start.value_or("") + "'");

  const Vector<int> levels = search(graph, source - graph.names.begin());
  const Histogram<int> by_level{"long func(int level) { return level + 1; }"};
  const Vector<std::uint64_t> counts = by_level(levels, std::ranges::max(levels.read()) + 2);
  std::printf("%zu of %zu nodes can be reached from %s\n", levels.size() - counts[0], levels.size(),
              source->c_str());
  for (std::size_t k = 1; !lists && k < counts.size(); ++k) {
    std::printf("distance %zu: %zu\n", k - 1, std::size_t{counts[k]});
  }
  for (std::size_t node = 0; lists && node < levels.size(); ++node) {
    if (levels[node] >= 0) std::printf("%d %s\n", levels[node], graph.names[node].c_str());
  }
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }
