#include <cstdint>
#include <stdexcept>
#include <string>

#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using ossicle::Context;
using ossicle::Vector;

struct Upload {
  // An extra container is seen whole, so this brings all of it to the device and does little else.
  ossicle::Map<float(ossicle::Index)> pick{
      "float func(Index i, __global const float* v) { return v[i]; }"};
  Vector<float> source, picked, arrived;
  std::uint64_t uploaded_before = 0;

  static std::uint64_t uploaded() { return Context::current().stats().bytes_uploaded; }

  void mark_as_changed() {
    source.write();
    uploaded_before = uploaded();
  }

  void run() {
    pick(ossicle::out(picked), ossicle::indices(1), source);
    finish();
  }

  /// What the device holds, which must have been there when the run ended.
  Bytes result() {
    const std::uint64_t after_run = uploaded();
    skeletons().identity(ossicle::out(arrived), source);
    finish();
    if (uploaded() != after_run) throw std::runtime_error("the timed run did not upload all");
    return std::as_bytes(arrived.read());
  }

  std::string note() const {
    return "Stats: " + std::to_string(uploaded() - uploaded_before) + " bytes copied";
  }
};

Contest upload(Data& data, const Peers& peers) {
  const auto state = std::make_shared<Upload>();
  state->source = new_vector<float>(data.x().host());
  const bool copies = !Context::current().devices().front().shares_host_memory;
  return Contest{.elements = data.size(),
                 .bytes = copies ? data.size() * sizeof(float) : 0,
                 .check = is_each<formula::Identity>(data),
                 .ours = {.run = [=] { state->run(); },
                          .result = [=] { return state->result(); },
                          .prepare = [=] { state->mark_as_changed(); },
                          .note = [=] { return state->note(); }}}
      .against(peers, &Peer::upload, data);
}

const Family family{
    210,
    {{"upload", Row::throughput,
      "Bringing an ordinary Vector to the device, against a plain pageable write", upload}}};

}  // namespace
}  // namespace bench
