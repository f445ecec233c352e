// The same work through the SkelCL headers and through Ossicle's own, on the same memory.

#include <algorithm>
#include <cmath>

#include <SkelCL/AllPairs.h>
#include <SkelCL/MapOverlap.h>
#include <SkelCL/SkelCL.h>

#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using skelcl::out;

constexpr const char* add_source = "float func(float a, float b) { return a + b; }";
constexpr const char* mul_source = "float func(float a, float b) { return a * b; }";

/// A row's containers, between `init` and `terminate`.
template <class C>
struct Session {
  Session(C first, C second) : x(std::move(first)), y(std::move(second)) {
    skelcl::init(ossicle::Context::current());
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { skelcl::terminate(); }

  C x, y, z;
};

auto vectors(Data& data) {
  return std::make_shared<Session<skelcl::Vector<float>>>(new_vector<float>(data.x().host()),
                                                          new_vector<float>(data.y().host()));
}

auto squares(Data& data, std::size_t side) {
  const auto square = [side](Input<float>& input) {
    return ossicle::Matrix<float>(side, side, new_vector<float>(input.host().first(side * side)));
  };
  return std::make_shared<Session<skelcl::Matrix<float>>>(square(data.x()), square(data.y()));
}

std::size_t side_of(const Data& data) {
  return static_cast<std::size_t>(std::sqrt(static_cast<double>(data.size())));
}

/// `adapted` and `native` both write the session's `z`, which is cleared for each one's first run.
template <class C, class Adapted, class Native>
Contest side_by_side(Contest contest, const std::shared_ptr<Session<C>>& session,
                     const Adapted& adapted, const Native& native) {
  const auto trial = [session](const auto& compute) {
    return Trial{.run =
                     [=] {
                       compute(*session);
                       finish();
                     },
                 .result = [=] { return std::as_bytes(session->z.native().read()); },
                 .prepare =
                     [session, first = true]() mutable {
                       if (std::exchange(first, false)) session->z.native().fill(0);
                     }};
  };
  contest.ours = trial(adapted);
  contest.peers = {{"Ossicle, native", [other = trial(native)] { return other; }}};
  return contest;
}

Contest dot(Data& data, const Peers& /*peers*/) {
  const auto session = vectors(data);
  const skelcl::Zip<float(float, float)> mul(mul_source);
  const skelcl::Reduce<float(float)> sum(add_source);
  const auto result = std::make_shared<float>();
  const auto native = [session, &x = session->x.native(), &y = session->y.native()] {
    return skeletons().sum(skeletons().mul(x, y));
  };
  return {.elements = data.size(),
          .bytes = 2 * data.size() * sizeof(float),
          .check = is_sum_of<formula::Product>(data),
          .ours = {[=] { *result = sum(mul(session->x, session->y)).front(); },
                   [=] { return bytes_of(*result); }},
          .peers = {{"Ossicle, native", [native] { return scalar_trial(native); }}}};
}

Contest saxpy(Data& data, const Peers& /*peers*/) {
  const auto session = vectors(data);
  const skelcl::Zip<float(float, float)> adapted(skeletons().saxpy.source().text());
  return side_by_side(
      {.elements = data.size(),
       .bytes = 3 * data.size() * sizeof(float),
       .check = is_each<formula::Saxpy>(data)},
      session, [adapted](auto& s) { adapted(out(s.z), s.x, s.y, formula::gain); },
      [](auto& s) {
        skeletons().saxpy(out(s.z.native()), s.x.native(), s.y.native(), formula::gain);
      });
}

Contest overlap(Data& data, const Peers& /*peers*/) {
  const std::size_t side = side_of(data);
  const auto session = squares(data, side);
  const skelcl::MapOverlap<float(float)> adapted(R"(float func(input_matrix_t m) {
    return 0.25f * (getData(m, -1, 0) + getData(m, 1, 0) + getData(m, 0, -1) + getData(m, 0, 1));
  })");
  const ossicle::Stencil<float(float)> native{R"(float func(float_window w) {
    return 0.25f * (at(w, -1, 0) + at(w, 1, 0) + at(w, 0, -1) + at(w, 0, 1));
  })"};
  const auto expected = [side, x = data.x().data()](std::size_t i) {
    const std::size_t row = i / side;
    const std::size_t column = i % side;
    return 0.25f * (x[column > 0 ? i - 1 : i] + x[column + 1 < side ? i + 1 : i] +
                    x[row > 0 ? i - side : i] + x[row + 1 < side ? i + side : i]);
  };
  return side_by_side(
      {.elements = side * side,
       .bytes = 2 * side * side * sizeof(float),
       .check = each_is(side * side, expected)},
      session, [adapted](auto& s) { adapted(out(s.z), s.x); },
      [native](auto& s) { native(out(s.z.native()), s.x.native()); });
}

Contest product(Data& data, const Peers& /*peers*/) {
  const std::size_t side = std::max<std::size_t>(std::min<std::size_t>(side_of(data) / 8, 2048), 1);
  const auto session = squares(data, side);
  const skelcl::AllPairs<float(float, float)> adapted(skelcl::Reduce<float(float)>{add_source},
                                                      skelcl::Zip<float(float, float)>{mul_source});
  const ossicle::AllPairs<float(float, float)> native{skeletons().sum, skeletons().mul};

  const auto expected = std::make_shared<std::vector<float>>(side * side);
  float* z = expected->data();
  const float* x = data.x().data();
  const float* y = data.y().data();
#pragma omp parallel for
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t k = 0; k < side; ++k) {
      for (std::size_t j = 0; j < side; ++j) z[i * side + j] += x[i * side + k] * y[k * side + j];
    }
  }
  return side_by_side(
      {.elements = side * side,
       .check = each_is(side * side, [expected](std::size_t i) { return (*expected)[i]; })},
      session, [adapted](auto& s) { adapted(out(s.z), s.x, s.y); },
      [native](auto& s) { native(out(s.z.native()), s.x.native(), s.y.native()); });
}

const Family family{
    120,
    {
        {"skelcl/dot", Row::bandwidth, "sum(mult(a, b)) through the SkelCL headers", dot},
        {"skelcl/saxpy", Row::bandwidth, "a * x + y through the SkelCL headers", saxpy},
        {"skelcl/overlap", Row::bandwidth, "A 5-point MapOverlap, against Stencil", overlap},
        {"skelcl/product", Row::throughput, "A matrix product through the SkelCL headers", product},
    }};

}  // namespace
}  // namespace bench
