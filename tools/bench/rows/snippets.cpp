#include <ossicle/snippet.hpp>

#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using namespace ossicle;

/// `typed(z, x, y)` is the same work as the snippet's.
template <class Typed>
Contest contest_of(Data& data, const Snippet& snippet, const Typed& typed) {
  const Vector<float>& x = vector_of(data.x());
  const Vector<float>& y = vector_of(data.y());
  const auto table = std::make_shared<Bindings>();
  (*table)["x"].attribute(x);
  (*table)["y"].attribute(y);
  (*table)["a"].set(formula::gain);
  const auto ours = [table, &snippet, size = data.size()](Vector<float>& z) {
    if (z.empty()) (*table)["z"].attribute(z = Vector<float>(size, unfilled));
    snippet(*table);
  };
  Contest contest{.elements = data.size(),
                  .bytes = 3 * data.size() * sizeof(float),
                  .check = is_each<formula::Saxpy>(data),
                  .ours = vector_trial(ours)};
  return contest.against("Ossicle, typed", [typed, &x, &y] {
    return vector_trial([typed, &x, &y](Vector<float>& z) { typed(z, x, y); });
  });
}

Contest elements(Data& data, const Peers& /*peers*/) {
  static const Snippet saxpy{"void func(real* z, real x, real y, real a) { *z = a * x + y; }", "z"};
  return contest_of(data, saxpy, [](Vector<float>& z, const auto& x, const auto& y) {
    bench::skeletons().saxpy(out(z), x, y, formula::gain);
  });
}

Contest views(Data& data, const Peers& /*peers*/) {
  static const Snippet saxpy{R"(real func(Index i, real_attribute x, real_attribute y, real a) {
    return a * get(x, i) + get(y, i);
  })",
                             "z"};
  static const Map<float(Index)> typed{R"(
    float func(Index i, float_vector_t x, float_vector_t y, float a) {
      return a * get(x, i) + get(y, i);
    })"};
  return contest_of(data, saxpy, [](Vector<float>& z, const auto& x, const auto& y) {
    typed(out(z), indices(x.size()), x, y, formula::gain);
  });
}

const Family family{
    140,
    {
        {"snippet", Row::bandwidth, "a * x + y with its parameters bound by name, against Zip",
         elements},
        {"snippet/views", Row::bandwidth, "The same read by index, against Map with views", views},
    }};

}  // namespace
}  // namespace bench
