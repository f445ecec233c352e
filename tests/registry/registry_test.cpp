#include <cstring>
#include <map>
#include <set>

#include <ossicle/detail/registry.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

namespace registry = detail::registry;
using detail::Argument;
using detail::Array;
using detail::type_of;
using Numbers = std::vector<std::int64_t>;
using Settings = decltype(registry::Request::settings);

constexpr std::size_t rows = 7;
constexpr std::size_t columns = 9;
constexpr std::size_t size = rows * columns;
constexpr std::int64_t extra = 3;

constexpr const char* add = "long f(long a, long b) { return a + b; }";
constexpr const char* above = "bool f(long v, long limit) { return v > limit; }";
constexpr const char* bin = "long f(long v) { return v & 3; }";
constexpr const char* shift = "long f(long_window w) { return at(w, 1); }";

template <class Element>
Numbers each(std::size_t count, const Element& element) {
  Numbers all(count);
  for (std::size_t i = 0; i < count; ++i) all[i] = static_cast<std::int64_t>(element(i));
  return all;
}

registry::Converter number(std::int64_t value) {
  return [=](const detail::Type&) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    return std::vector(bytes.begin(), bytes.end());
  };
}

struct Example {
  /// Empty for none.
  std::string function;
  std::vector<Numbers> inputs;
  std::vector<Numbers> expected;
  Settings settings = {};
};

/// One for each operation, with its results from plain loops. An input that must be a matrix has
/// `rows` rows, or that many columns if it is transposed.
std::map<std::string_view, Example> examples() {
  const Numbers x = each(size, [](auto i) { return static_cast<int>(i * 37 % 23) - 11; });
  const Numbers y = each(size, [](auto i) { return i * i % 17; });
  const Numbers keys = each(size, [](auto i) { return i * i / 300; });
  const Numbers places = each(size, [](auto i) { return i * 21 % 50; });

  Numbers row_sums(rows), column_sums(columns), product(rows * rows), turned(size), counts(4),
      weights(4), kept, dropped, run_keys, run_sums, sums_in_runs, sums_in_rows, sums_before,
      scattered = x;
  std::int64_t sum = 5;
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t row = i / columns, column = i % columns;
    sums_before.push_back(sum);
    sum += x[i];
    sums_in_rows.push_back(row_sums[row] += x[i]);
    column_sums[column] += x[i];
    for (std::size_t k = 0; k < rows; ++k) product[row * rows + k] += x[i] * y[column * rows + k];
    turned[column * rows + row] = x[i];
    ++counts[x[i] & 3];
    weights[x[i] & 3] += y[i];
    (x[i] > extra ? kept : dropped).push_back(x[i]);
    if (i == 0 || keys[i] != keys[i - 1]) {
      run_keys.push_back(keys[i]);
      run_sums.push_back(0);
    }
    sums_in_runs.push_back(run_sums.back() += x[i]);
    scattered[places[i]] = y[i];
  }
  Numbers order = each(size, std::identity());
  std::ranges::stable_sort(order, std::greater(), [&](auto i) { return x[i]; });
  const auto picked = [](const Numbers& from, const Numbers& at) {
    return each(at.size(), [&](auto i) { return from[at[i]]; });
  };
  const Numbers ascending = picked(x, {order.rbegin(), order.rend()}),
                first{order.begin(), order.begin() + 5};
  const Numbers offsets = each(rows + 1, [](auto i) { return i * columns; });
  Numbers sorted_rows = x, row_tops, places_kept, joined_x, joined_keys;
  for (auto row = sorted_rows.begin(); row != sorted_rows.end(); row += columns) {
    std::sort(row, row + columns);
    row_tops.insert(row_tops.end(), row, row + 2);
  }
  for (std::int64_t i = 0; i < std::ssize(x); ++i) {
    if (x[i] > extra) places_kept.push_back(i);
    for (std::int64_t j = 0; j < std::ssize(keys); ++j) {
      if (ascending[i] != keys[j]) continue;
      joined_x.push_back(i);
      joined_keys.push_back(j);
    }
  }
  const auto merged = [&](const auto& algorithm) {
    Numbers all;
    algorithm(ascending, keys, std::back_inserter(all));
    return Example{"", {ascending, keys}, {all}};
  };
  const Numbers both = merged(std::ranges::merge).expected[0];
  const auto searched = [&](const auto& algorithm) {
    return Example{
        "", {keys, x}, {each(size, [&](auto i) { return algorithm(keys, x[i]) - keys.begin(); })}};
  };
  const auto count = [](std::size_t n) { return registry::Setting(n); };

  return {
      {"map",
       {"typedef struct { long a, b; } R; R f(long v, long k) { return (R){-v, k * v}; }",
        {x},
        {each(size, [&](auto i) { return -x[i]; }),
         each(size, [&](auto i) { return extra * x[i]; })},
        {{"tuple", {}}}}},
      {"zip",
       {"long f(long a, long b, long c) { return a - b * c; }",
        {x, y, keys},
        {each(size, [&](auto i) { return x[i] - y[i] * keys[i]; })}}},
      {"reduce", {add, {x}, {{sum}}, {{"start", number(5)}}}},
      {"reduce.rows", {add, {x}, {row_sums}}},
      {"reduce.columns", {add, {x}, {column_sums}}},
      {"reduce.by_key", {add, {keys, x}, {run_keys, run_sums}}},
      {"scan", {add, {x}, {sums_before}, {{"start", number(5)}}}},
      {"scan.rows", {add, {x}, {sums_in_rows}}},
      {"scan.by_key", {add, {keys, x}, {sums_in_runs}}},
      {"stencil",
       {shift,
        {x},
        {each(size, [&](auto i) { return i + 1 < size ? x[i + 1] : 99; })},
        {{"fill", number(99)}}}},
      {"stencil.iterate",
       {shift,
        {x},
        {each(size, [&](auto i) { return x[(i + 4) % size]; })},
        {{"border", count(static_cast<std::size_t>(Border::wrap))}, {"steps", count(4)}}}},
      {"all_pairs",
       {R"(long f(long_line a, long_line b) {
             long sum = 0;
             for (int k = 0; k < a.size; ++k) sum += get(a, k) * get(b, k);
             return sum;
           })",
        {x, y},
        {product}}},
      {"all_pairs.fold",
       {"long f(long a, long b, long gain) { return gain * a * b; }",
        {x, y},
        {each(product.size(), [&](auto i) { return 5 + extra * product[i]; })},
        {{"reduce", registry::entry_of(add)}, {"start", number(5)}}}},
      {"filter", {above, {x}, {kept}}},
      {"filter.partition", {above, {x}, {kept, dropped}}},
      {"unique", {"", {keys}, {run_keys}}},
      {"sort", {"bool f(long a, long b) { return a > b; }", {x}, {picked(x, order)}}},
      {"sort.by_key", {"", {x, y}, {picked(x, order), picked(y, order)}, {{"descending", {}}}}},
      {"sort.rows", {"", {x}, {sorted_rows}}},
      {"sort.segments", {"", {x, offsets}, {sorted_rows}}},
      {"top", {"", {x}, {picked(x, first)}, {{"descending", {}}, {"first", count(5)}}}},
      {"top.by_key",
       {"",
        {x, y},
        {picked(x, first), picked(y, first)},
        {{"descending", {}}, {"first", count(5)}}}},
      {"top.rows", {"", {x}, {row_tops}, {{"first", count(2)}}}},
      {"lower_bound", searched(std::ranges::lower_bound)},
      {"upper_bound", searched(std::ranges::upper_bound)},
      {"merge", merged(std::ranges::merge)},
      {"merge.by_key", {"", {ascending, ascending, keys, keys}, {both, both}}},
      {"set_union", merged(std::ranges::set_union)},
      {"set_intersection", merged(std::ranges::set_intersection)},
      {"set_difference", merged(std::ranges::set_difference)},
      {"set_symmetric_difference", merged(std::ranges::set_symmetric_difference)},
      {"join", {"", {ascending, keys}, {joined_x, joined_keys}}},
      {"filter.by_key", {above, {x, y}, {kept, picked(y, places_kept)}}},
      {"filter.find", {above, {x}, {{places_kept[0]}}}},
      {"reduce.segments", {add, {x, offsets}, {row_sums}}},
      {"reduce.by_index",
       {add, {each(size, [&](auto i) { return x[i] & 3; }), y}, {weights}, {{"bins", count(4)}}}},
      {"scan.segments", {add, {x, offsets}, {sums_in_rows}}},
      {"segments.offsets", {"", {Numbers(rows, columns)}, {offsets}}},
      {"segments.owners", {"", {offsets}, {each(size, [](auto i) { return i / columns; })}}},
      {"segments.places", {"", {offsets}, {each(size, [](auto i) { return i % columns; })}}},
      {"histogram", {bin, {x}, {counts}, {{"bins", count(4)}}}},
      {"histogram.weighted", {bin, {x, y}, {weights}, {{"bins", count(4)}}}},
      {"accumulate",
       {"long f(long cell, Index i, long gain) { return cell + gain * i; }",
        {x},
        {each(size, [&](auto i) { return x[i] + extra * static_cast<std::int64_t>(i); })}}},
      {"gather", {"", {x, places}, {picked(x, places)}}},
      {"scatter", {"", {x, y, places}, {scattered}}},
      {"transpose", {"", {x}, {turned}}},
  };
}

Array array_for(const registry::Input& input, const Numbers& numbers) {
  detail::Shape shape{.columns = numbers.size()};
  if (input.least_rank == 2) shape = {2, 1, rows, columns};
  if (input.extents == registry::Input::Extents::transposed) std::swap(shape.rows, shape.columns);
  Array array(type_of<std::int64_t>(), shape);
  std::memcpy(array.write(), numbers.data(), numbers.size() * sizeof numbers[0]);
  return array;
}

using Registry = OnFirstSetup;

TEST_F(Registry, RunsEveryOperationAsTheHostDoes) {
  const auto all = examples();
  EXPECT_EQ(all.size(), registry::operations().size());
  for (const registry::Operation& operation : registry::operations()) {
    SCOPED_TRACE(operation.name);
    ASSERT_TRUE(all.contains(operation.name)) << "it needs an example";
    const Example& example = all.at(operation.name);
    registry::Request request{.settings = example.settings};
    if (!example.function.empty()) request.function = registry::entry_of(example.function);
    std::vector<Array> inputs;
    inputs.reserve(example.inputs.size());
    std::vector<Argument> arguments;
    for (const Numbers& numbers : example.inputs) {
      const Array& input = inputs.emplace_back(array_for(operation.input(inputs.size()), numbers));
      request.inputs.push_back({&input.type(), input.shape().rank});
      arguments.push_back(detail::reading(input));
    }
    // Nothing of the request may be needed afterwards.
    const registry::Prepared prepared = registry::prepare(operation, std::move(request));
    arguments.insert(arguments.end(), prepared.extras.size(), detail::argument(extra));
    std::vector<Array> made;
    made.reserve(prepared.results.size());
    std::vector<Argument> outputs;
    for (const registry::Result& result : prepared.results) {
      Array& output = result.in_place ? inputs[*result.like] : made.emplace_back(result.empty());
      outputs.push_back(detail::writing(output, !result.in_place));
    }
    prepared.call(outputs, arguments);

    ASSERT_EQ(outputs.size(), example.expected.size());
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const Array& found = *outputs[k].target;
      const registry::Result& result = prepared.results[k];
      EXPECT_EQ(found.shape().rank, std::max(result.rank, 1));
      EXPECT_TRUE(!result.like || found.shape() == inputs[*result.like].shape());
      ASSERT_EQ(found.type().size, sizeof(std::int64_t));
      const auto* first = reinterpret_cast<const std::int64_t*>(found.read());
      EXPECT_EQ(Numbers(first, first + found.shape().size()), example.expected[k]);
    }
  }
}

TEST_F(Registry, GivesEachNameOneMeaning) {
  std::set<std::string_view> names;
  std::map<std::string_view, registry::Option::Kind> kinds;
  for (const registry::Operation& operation : registry::operations()) {
    EXPECT_TRUE(names.insert(operation.name).second) << operation.name;
    EXPECT_EQ(&registry::operation(operation.name), &operation);
    for (const registry::Option& option : operation.options) {
      EXPECT_EQ(kinds.emplace(option.name, option.kind).first->second, option.kind) << option.name;
    }
  }
}

TEST_F(Registry, InternsEqualTypesAtOneAddress) {
  const auto result_of = [](const std::string& members) {
    const Source source = "typedef struct { " + members + " } R; R f(R r) { return r; }";
    return &registry::interned(registry::entry_of(source).info.result);
  };
  const detail::Type* pair = result_of("int a; float b;");
  EXPECT_NE(pair, result_of("int a; int b;"));
  EXPECT_NE(pair, result_of("int a; float c;"));
  EXPECT_EQ(pair, result_of("int a; float b;"));
  EXPECT_EQ(pair->members.at(1).type.name, "float");
  EXPECT_EQ(&registry::interned(type_of<float>()), &registry::interned(pair->members[1].type));
}

TEST_F(Registry, RefusesARequestThatDoesNotFit) {
  const auto refusal = [](const char* name, const std::string& function,
                          const std::vector<registry::Operand>& inputs,
                          const Settings& settings = {}) {
    registry::Request request{.inputs = inputs, .settings = settings};
    if (!function.empty()) request.function = registry::entry_of(function);
    try {
      registry::prepare(registry::operation(name), request);
    } catch (const Error& error) {
      return std::string(error.what());
    }
    return std::string("accepted");
  };
  const registry::Operand longs{&type_of<std::int64_t>(), 1};
  const registry::Operand floats{&type_of<float>(), 1};
  const std::pair<std::string, const char*> cases[] = {
      {refusal("redcue", add, {longs}), "did you mean `reduce`?"},
      {refusal("reduce", "", {longs}), "needs a function like `T f(T a, T b)`"},
      {refusal("reduce", bin, {longs}), "is `long f(long)`, but must be like `T f(T a, T b)`"},
      {refusal("reduce", add, {floats}), "`float` elements, but parameter `a` is `long`"},
      {refusal("reduce", add, {}), "takes 1 input, not 0"},
      {refusal("zip", add, {longs, longs, longs}), "takes 2 inputs, not 3"},
      {refusal("reduce.rows", add, {longs}), "must have 2 axes, but has 1"},
      {refusal("reduce", add, {longs}, {{"bins", {}}}), "takes no bins"},
      {refusal("reduce", add, {longs}, {{"start", {}}}), "cannot take this kind of setting"},
      {refusal("histogram", bin, {longs}), "bins is missing"},
      {refusal("stencil", shift, {longs}, {{"border", std::size_t{4}}}), "border is at most 3"},
      {refusal("sort", "", {{&type_of<float2>(), 1}}), "`float2` has no order of its own"},
      {refusal("transpose", add, {longs}), "takes no function"},
      {refusal("gather", "", {longs, floats}), "indices must be integers"},
      {refusal("scatter", "", {longs, floats, longs}), "`float` elements, but `target` has `long`"},
  };
  for (const auto& [message, expected] : cases) EXPECT_TRUE(mentions(message, {expected}));
}

}  // namespace
}  // namespace ossicle::test
