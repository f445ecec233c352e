// Softmax and layer norm: Reduces of rows, whose totals go back into those rows.

#include "peers/softmax/softmax.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ossicle/views.hpp>

#include "rows/rows.hpp"
#include "rows/whole.hpp"

namespace bench {
namespace {

using ossicle::Matrix;
using ossicle::per_column;
using ossicle::per_row;
using ossicle::Vector;
using programs::Plate;

constexpr float epsilon = 1e-5f;

struct Programs {
  using Zip = ossicle::Zip<float(float, float)>;
  using Reduce = ossicle::Reduce<float(float)>;

  Reduce sum = skeletons().sum;
  Reduce high{"float func(float a, float b) { return fmax(a, b); }"};
  Zip exp_minus{"float func(float v, float most) { return exp(v - most); }"};
  Zip divide{"float func(float a, float b) { return a / b; }"};
  Zip minus{"float func(float a, float b) { return a - b; }"};
  Zip mul = skeletons().mul;
  ossicle::Map<float(float)> mean{"float func(float total, float n) { return total / n; }"};
  ossicle::Map<float(float)> square{"float func(float v) { return v * v; }"};
  ossicle::Map<float(float)> inverse_deviation{
      "float func(float squares, float n, float epsilon) { return rsqrt(squares / n + epsilon); }"};
  ossicle::Zip<float(float, float, float)> affine{
      "float func(float v, float gain, float bias) { return v * gain + bias; }"};

  Matrix<float> softmax(const Matrix<float>& x) const {
    const Vector<float> most = high.rows(x);
    const Matrix<float> e = exp_minus(x, per_row(most));
    return divide(e, per_row(sum.rows(e)));
  }

  Matrix<float> layer_norm(const Matrix<float>& x, const Vector<float>& gain,
                           const Vector<float>& bias) const {
    const auto n = static_cast<float>(x.columns());
    const Matrix<float> centred = minus(x, per_row(mean(sum.rows(x), n)));
    const Vector<float> scale = inverse_deviation(sum.rows(square(centred)), n, epsilon);
    return affine(mul(centred, per_row(scale)), per_column(gain), per_column(bias));
  }
};

const Programs& plain() {
  static const Programs all;
  return all;
}

Plate plate_for(const Data& data, std::size_t columns) {
  return {std::max<std::size_t>(data.size() / columns, 1), columns};
}

/// Both programs subtract one number from a row, and end by scaling it with another.
struct Normaliser {
  double shift;
  double scale;
};

template <class OfRow>
std::shared_ptr<Normaliser[]> normalisers(const Input<float>& x, Plate plate, const OfRow& of_row) {
  const auto all = untouched<Normaliser>(plate.rows);
  Normaliser* each = all.get();
#pragma omp parallel for
  for (std::size_t row = 0; row < plate.rows; ++row) {
    each[row] = of_row(x.host().subspan(row * plate.columns, plate.columns));
  }
  return all;
}

Check is_softmax(const SharedInput& x, Plate plate) {
  const auto rows = normalisers(*x, plate, [](std::span<const float> row) {
    const double most = std::ranges::max(row);
    double total = 0;
    for (const float v : row) total += std::exp(v - most);
    return Normaliser{most, 1 / total};
  });
  const auto expected = [=](std::size_t i) {
    const auto [most, scale] = rows.get()[i / plate.columns];
    return static_cast<float>(std::exp(x->host()[i] - most) * scale);
  };
  return each_is(plate.cells(), expected, 0, 2e-5f);
}

template <std::size_t Columns>
Contest softmax(Data& data, const Peers& peers) {
  const Plate plate = plate_for(data, Columns);
  // Neighbouring rows lie so far apart that exp leaves float's range with the wrong maximum.
  const SharedInput x = tabulate_random(data, plate.cells(), [](std::size_t i, float random) {
    return 8 * random + 120 * (static_cast<float>(i / Columns % 3) - 1);
  });
  const auto ours = [=] {
    return container_trial([matrix = new_matrix(*x, plate)] { return plain().softmax(*matrix); });
  };
  return entered({.elements = plate.cells(),
                  .bytes = 2 * plate.cells() * sizeof(float),
                  .check = is_softmax(x, plate)},
                 ours, [=, device = peers.opencl] { return programs::softmax(device, *x, plate); });
}

/// The gain and the bias are the `x` and `y` of `weights`.
Check is_layer_norm(const SharedInput& x, Plate plate, const std::shared_ptr<Data>& weights) {
  const auto rows = normalisers(*x, plate, [](std::span<const float> row) {
    const auto n = static_cast<double>(row.size());
    const double mean = std::accumulate(row.begin(), row.end(), 0.0) / n;
    double squares = 0;
    for (const float v : row) squares += (v - mean) * (v - mean);
    return Normaliser{mean, 1 / std::sqrt(squares / n + epsilon)};
  });
  const auto expected = [x, plate, rows, weights, gain = weights->x().data(),
                         bias = weights->y().data()](std::size_t i) {
    const auto [mean, scale] = rows.get()[i / plate.columns];
    const std::size_t column = i % plate.columns;
    return static_cast<float>((x->host()[i] - mean) * scale * gain[column] + bias[column]);
  };
  return each_is(plate.cells(), expected, 5e-5f);
}

template <std::size_t Columns>
Contest layer_norm(Data& data, const Peers& /*peers*/) {
  const Plate plate = plate_for(data, Columns);
  // Neighbouring rows differ in mean and in deviation.
  const SharedInput x = tabulate_random(data, plate.cells(), [](std::size_t i, float random) {
    return random * static_cast<float>(i / Columns % 5 + 1);
  });
  const auto weights = std::make_shared<Data>(Columns);
  const auto ours = [=] {
    const auto gain = std::make_shared<const Vector<float>>(new_vector<float>(weights->x().host()));
    const auto bias = std::make_shared<const Vector<float>>(new_vector<float>(weights->y().host()));
    return container_trial(
        [=, matrix = new_matrix(*x, plate)] { return plain().layer_norm(*matrix, *gain, *bias); });
  };
  return {.elements = plate.cells(),
          .bytes = 2 * (plate.cells() + Columns) * sizeof(float),
          .check = is_layer_norm(x, plate, weights),
          .ours = ours(),
          .peers = {unfused(ours)}};
}

const Family program{206,
                     {{"programs/softmax", Row::bandwidth,
                       "Rows of 4,096, from two row Reduces and two Zips", softmax<4096>}}};

const Family lengths{
    41,
    {
        {"rows/softmax_20", Row::bandwidth, "The softmax of each row of 20 floats", softmax<20>},
        {"rows/softmax_128", Row::bandwidth, "The same of 128", softmax<128>},
        {"rows/softmax_1000", Row::bandwidth, "The same of 1,000", softmax<1000>},
        {"rows/softmax_4096", Row::bandwidth, "The same of 4,096", softmax<4096>},
        {"rows/softmax_16384", Row::bandwidth, "The same of 16,384", softmax<16384>},
        {"rows/layer_norm_20", Row::bandwidth,
         "The layer norm of each row of 20 floats, with gain and bias", layer_norm<20>},
        {"rows/layer_norm_128", Row::bandwidth, "The same of 128", layer_norm<128>},
        {"rows/layer_norm_1000", Row::bandwidth, "The same of 1,000", layer_norm<1000>},
        {"rows/layer_norm_4096", Row::bandwidth, "The same of 4,096", layer_norm<4096>},
        {"rows/layer_norm_16384", Row::bandwidth, "The same of 16,384", layer_norm<16384>},
    }};

}  // namespace
}  // namespace bench
