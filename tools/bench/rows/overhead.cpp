#include <string>

#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using ossicle::Context;
using ossicle::Vector;

constexpr std::size_t queued_calls = 200;

Contest against_raw_enqueues(Data& data, const Peers& peers, std::size_t calls, Trial ours) {
  return Contest{.elements = data.size(),
                 .operations = calls,
                 .check = is_each<formula::SquarePlusOne>(data),
                 .ours = std::move(ours)}
      .against(peers, &Peer::enqueue_maps, data, calls);
}

template <std::size_t Calls>
Contest calls_into_out(Data& data, const Peers& peers) {
  const auto ours = [&map = skeletons().square_plus_one,
                     &x = vector_of(data.x())](Vector<float>& z) {
    for (std::size_t i = 0; i < Calls; ++i) map(ossicle::out(z), x);
  };
  return against_raw_enqueues(data, peers, Calls, vector_trial(ours));
}

template <std::size_t Calls>
Contest calls_into_new(Data& data, const Peers& peers) {
  // A result that is dropped is never computed, so all of them are kept.
  const auto earlier = std::make_shared<std::vector<Vector<float>>>(Calls - 1);
  const auto ours = [earlier, &map = skeletons().square_plus_one,
                     &x = vector_of(data.x())](Vector<float>& last) {
    for (Vector<float>& z : *earlier) z = map(x);
    last = map(x);
  };
  return against_raw_enqueues(data, peers, Calls, vector_trial(ours));
}

/// Times only the calls: the wait for the device falls between the runs.
Trial queue_chains(Data& data, const Context& context, std::size_t chains) {
  struct State {
    Vector<float> x, y;
    std::vector<ossicle::Scalar<float>> sums = {};
    float last = 0;
  };
  const auto state = std::make_shared<State>(
      State{new_vector<float>(data.x().host()), new_vector<float>(data.y().host())});
  return {.run =
              [=] {
                const Context::Scope use{context};
                for (std::size_t i = 0; i < chains; ++i) {
                  state->sums.push_back(skeletons().chain(state->x, state->y));
                }
              },
          .result = [=] { return bytes_of(state->last = state->sums.back().value()); },
          .prepare =
              [=] {
                context.finish();
                state->sums.clear();
              }};
}

Contest fused_host_time(Data& data, const Peers& /*peers*/) {
  constexpr std::size_t chains = 16;
  const auto unfused = [&data] {
    const Context context{Context::current().devices().front().selector, {.fusion = false}};
    return queue_chains(data, context, chains);
  };
  return {.elements = data.size(),
          .operations = chains,
          .check = is_sum_of<formula::Chain>(data),
          .ours = queue_chains(data, Context::current(), chains),
          .peers = {{"Ossicle, fusion off", unfused}}};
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
         "A warm Map into out(...), back to back, against raw enqueues",
         calls_into_out<queued_calls>},
        {"call/waited", Row::latency, "The same with a wait after each", calls_into_out<1>},
        {"call/queued/new", Row::latency, "Warm Maps that return new Vectors, and one finish()",
         calls_into_new<queued_calls>},
        {"call/waited/new", Row::latency, "The same with a finish() after each", calls_into_new<1>},
        {"call/fused", Row::latency, "The host's time for the five calls of `chain`, fused and not",
         fused_host_time},
        {"construct", Row::latency, "Constructing a Map from a new source", construct},
    }};

}  // namespace
}  // namespace bench
