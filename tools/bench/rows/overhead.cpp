// What a call costs the host. Queued calls each have their own inputs and result, so that none can
// be dropped and no two can share a kernel.

#include <numeric>
#include <string>

#include "rows/launches.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"
#include "rows/unfused.hpp"

namespace bench {
namespace {

using ossicle::Vector;
using Vectors = std::vector<Vector<float>>;

constexpr std::size_t queued_calls = 200;

Vectors pieces_of(const Input<float>& input, std::size_t count) {
  const std::size_t size = input.host().size() / count;
  Vectors pieces;
  pieces.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    pieces.push_back(new_vector<float>(input.host().subspan(i * size, size)));
  }
  return pieces;
}

/// Times `call(z, x)` on `calls` pieces of `size` elements, and one wait.
template <class Call>
Contest against_raw_enqueues(std::size_t size, const Peers& peers, std::size_t calls,
                             const Call& call) {
  struct State {
    Data data;
    Vectors x = {}, z = {};
    std::vector<float> joined = {};
  };
  const auto state = std::make_shared<State>(State{Data(calls * size)});
  state->x = pieces_of(state->data.x(), calls);
  state->z.resize(calls);
  const Trial ours{[=] {
                     for (std::size_t i = 0; i < calls; ++i) call(state->z[i], state->x[i]);
                     finish();
                   },
                   [=] {
                     state->joined.clear();
                     for (const Vector<float>& z : state->z) {
                       state->joined.insert(state->joined.end(), z.begin(), z.end());
                     }
                     return std::as_bytes(std::span(state->joined));
                   }};
  return Contest{.elements = size,
                 .operations = calls,
                 .check = is_each<formula::SquarePlusOne>(state->data),
                 .ours = launching(calls, ours)}
      .against(peers, &Peer::enqueue_maps, state->data, calls);
}

template <std::size_t Calls>
Contest calls_into_out(Data& data, const Peers& peers) {
  const auto call = [&map = skeletons().square_plus_one](Vector<float>& z, const Vector<float>& x) {
    map(ossicle::out(z), x);
  };
  return against_raw_enqueues(data.size(), peers, Calls, call);
}

template <std::size_t Calls>
Contest calls_into_new(Data& data, const Peers& peers) {
  const auto call = [&map = skeletons().square_plus_one](Vector<float>& z, const Vector<float>& x) {
    z = map(x);
  };
  return against_raw_enqueues(data.size(), peers, Calls, call);
}

/// Deferred calls are enqueued by `finish()` at the latest, so the time includes it.
Trial queue_chains(Data& data, std::size_t chains) {
  struct State {
    Vectors x, y;
    std::vector<ossicle::Scalar<float>> sums = {};
    std::vector<float> values = {};
  };
  const auto state =
      std::make_shared<State>(State{pieces_of(data.x(), chains), pieces_of(data.y(), chains)});
  const auto run = [=] {
    for (std::size_t i = 0; i < chains; ++i) {
      state->sums.push_back(skeletons().chain(state->x[i], state->y[i]));
    }
    finish();
  };
  const auto result = [=] {
    state->values.assign(state->sums.begin(), state->sums.end());
    return std::as_bytes(std::span(state->values));
  };
  return launching(chains, {run, result, [=] { state->sums.clear(); }});
}

Contest queued_chains(Data& data, const Peers& /*peers*/) {
  constexpr std::size_t chains = 16;
  const std::size_t size = data.size();
  const auto all = std::make_shared<Data>(chains * size);
  const auto sum = [size, all](std::size_t chain) {
    const std::span<const float> x = all->x().host().subspan(chain * size, size);
    return std::inner_product(x.begin(), x.end(), all->y().data() + chain * size, 0.0f, std::plus{},
                              formula::Chain{});
  };
  const auto ours = [all] { return queue_chains(*all, chains); };
  return {.elements = size,
          .operations = chains,
          .check = each_is(chains, sum),
          .ours = ours(),
          .peers = {unfused(ours)}};
}

Contest construct(Data& data, const Peers& /*peers*/) {
  struct State {
    Skeletons::Map map = skeletons().identity;
    std::size_t count = 0;
    Vector<float> result;
  };
  const auto state = std::make_shared<State>();
  // Each text is new, so that no cache can answer for the parser.
  const auto run = [state] {
    const std::string number = std::to_string(++state->count);
    state->map = Skeletons::Map{"float func" + number + "(float v) { return fma(v, v, 1.0f); }"};
  };
  const auto result = [state, &x = vector_of(data.x())] {
    return std::as_bytes(state->map(ossicle::out(state->result), x).read());
  };
  return {.check = is_each<formula::SquarePlusOne>(data), .ours = {run, result}};
}

const Family family{
    220,
    {
        {"call/queued", Row::latency,
         "Warm Maps, each into its own out(...), back to back, against raw enqueues",
         calls_into_out<queued_calls>},
        {"call/waited", Row::latency, "The same with a wait after each", calls_into_out<1>},
        {"call/queued/new", Row::latency, "Warm Maps that return new Vectors, and one finish()",
         calls_into_new<queued_calls>},
        {"call/waited/new", Row::latency, "The same with a finish() after each", calls_into_new<1>},
        {"call/fused", Row::latency,
         "The five calls of `chain`, fused and not, back to back with one finish()", queued_chains},
        {"construct", Row::latency, "Constructing a Map from a new source", construct},
    }};

}  // namespace
}  // namespace bench
