// PageRank by power iteration. With the edges sorted by target, each node's incoming ones are a
// segment, and a step is a sparse product: a gather and a Zip, fused into a Reduce of the segments.

#include <cstdio>

#include <ossicle/ossicle.hpp>
#include <ossicle/rearrange.hpp>
#include <ossicle/segments.hpp>

#include "common/command_line.hpp"
#include "common/edge_list.hpp"

using namespace ossicle;
using Node = std::uint32_t;

const Histogram<Node> by_node{"long func(uint node) { return node; }"};
const Zip<float(float, float)> share{
    "float func(float weight, float all) { return all > 0 ? weight / all : 0; }"};
const Zip<float(float, float)> multiply{"float func(float a, float b) { return a * b; }"};
// What did not arrive over a link, from nodes without links too, is spread evenly.
const Map<float(float)> damp{R"(
  float func(float received, float all_received, float damping, float nodes) {
    return damping * received + (1 - damping * all_received) / nodes;
  })"};
const Zip<float(float, float)> difference{"float func(float a, float b) { return fabs(a - b); }"};
const Reduce<float(float)> sum{"float func(float a, float b) { return a + b; }", 0.0f};

Vector<float> page_rank(const samples::EdgeList& graph, float damping) {
  const std::size_t nodes = graph.names.size();
  const Segments incoming = Segments::of_sizes(by_node(graph.to, nodes));
  const auto [to, order] = Sort<Node>().by_key(graph.to, indices(graph.to.size()));
  const Vector<Node> from = gather(graph.from, order);
  // The chance of following each edge from its node.
  const Vector<float> leaving = by_node.weighted(graph.from, graph.weights, nodes);
  const Vector<float> chances = share(gather(graph.weights, order), gather(leaving, from));

  Vector<float> ranks(nodes, 1 / static_cast<float>(nodes));
  // Each step shrinks the error by `damping` at least.
  for (double error = 2; error > 1e-6;) {
    const Vector<float> received = sum.segments(multiply(gather(ranks, from), chances), incoming);
    Vector<float> next = damp(received, sum(received), damping, nodes);
    const double change = sum(difference(next, ranks)).value();
    error = damping * std::min(error, change / (1 - damping));
    ranks = std::move(next);
  }
  return ranks;
}

void sample(int argc, char** argv) {
  std::string path;
  std::size_t top = 10;
  std::optional<std::size_t> skip;
  samples::Weights weights = samples::Weights::automatic;
  float damping = 0.85f;
  samples::parse(
      argc, argv,
      "Ranks the nodes of a directed graph. Each line of the file is an edge: two names or\n"
      "numbers, separated by spaces, a tab, a comma or a semicolon. A weight may follow, also\n"
      "as NetworkX writes it. Lines that begin with # or % are comments.\n"
      "An edge that is repeated counts each time.",
      {{"FILE", path, "the edge list"},
       {"--top", top, "nodes to list, or 0 for all", 0},
       {"--skip", skip, "lines of title or header to leave out", 0},
       {"--weights", weights, "whether the third column weighs the edges", {"auto", "yes", "no"}},
       {"--damping", damping, "the chance of following a link"}});
  samples::require(damping >= 0 && damping <= 0.999f, "--damping must be from 0 to 0.999");

  const samples::EdgeList graph = samples::read_edge_list(path, skip, weights);
  const std::size_t nodes = graph.names.size();
  const auto [ranks, first] =
      Sort<float>({.descending = true})
          .top_by_key(page_rank(graph, damping), indices(nodes), top == 0 ? nodes : top);

  std::printf("%zu nodes, %zu edges\n", nodes, graph.from.size());
  for (std::size_t k = 0; k < first.size(); ++k) {
    std::printf("%.4e %s\n", ranks[k], graph.names[first[k]].c_str());
  }
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }
