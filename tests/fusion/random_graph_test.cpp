// Random programs of all skeletons give the same with fusion, without it, and in a model on the
// host.
//
// Each new group costs a build, so there are few by default. OSSICLE_TEST_SEEDS=n runs n, from
// GoogleTest's random seed on if that is given.

#include <deque>

#include <ossicle/accumulate.hpp>
#include <ossicle/views.hpp>

#include "fusion/models.hpp"
#include "segments/ragged.hpp"

namespace ossicle::test {
namespace {

using Elements = std::vector<int>;

template <class Real, class Model = Elements>
struct Variable {
  Real real;
  Model model;
};
using Line = Variable<Vector<int>>;
using Square = Variable<Matrix<int>>;
using Number = Variable<Scalar<int>, int>;

class RandomGraph : CommonSkeletons {
 public:
  explicit RandomGraph(std::uint64_t seed)
      : random_(seed),
        side_(std::array<std::size_t, 4>{2, 7, 33, 140}[seed % 4]),
        size_(side_ * side_) {
    for (Line& line : lines_) renew(line);
    for (Square& square : squares_) {
      square.model = numbers(size_, random_.bits());
      square.real = Matrix<int>(side_, side_, square.model);
    }
    keep(sum(lines_[0].real), host::sum(lines_[0].model));
  }

  /// Room for a table and a little more, so that most calls run in chunks.
  std::size_t little_memory() const { return size_ * sizeof(int) * 3 / 2 + 6000; }

  /// Stops at the first difference from the model.
  void run(int steps) {
    constexpr std::array kinds{
        &RandomGraph::map,      &RandomGraph::map,       &RandomGraph::reduce,
        &RandomGraph::anchor,   &RandomGraph::select,    &RandomGraph::use_list,
        &RandomGraph::reorder,  &RandomGraph::on_matrix, &RandomGraph::on_rows,
        &RandomGraph::on_views, &RandomGraph::irregular, &RandomGraph::on_host,
        &RandomGraph::read};
    for (int i = 0; i < steps && !testing::Test::HasFailure(); ++i) {
      const std::size_t kind = random_.below(kinds.size()), choice = random_.below(6);
      log_ += std::to_string(kind) + '.' + std::to_string(choice) + ' ';
      Line& target = pick(lines_);
      const Line& a = pick(lines_);
      (this->*kinds[kind])(choice, target, a);
    }
    while (!numbers_.empty()) drop_number();
    for (const Line& line : lines_) check(line);
    for (const Line& list : lists_) check(list);
    for (const Square& square : squares_) check(square);
    check(counts_);
  }

 private:
  template <class List>
  typename List::value_type& pick(List& list) {
    return list[random_.below(list.size())];
  }

  template <class V>
  void check(const V& variable) const {
    EXPECT_TRUE(holds(variable.real, variable.model)) << log_;
  }

  void renew(Line& line) {
    line.model = numbers(size_, random_.bits());
    line.real = Vector<int>(line.model);
  }

  void keep(const Scalar<int>& real, int model) {
    numbers_.push_back({real, model});
    if (numbers_.size() > 4) drop_number();
  }

  void drop_number() {
    EXPECT_EQ(numbers_.front().real.value(), numbers_.front().model) << log_;
    numbers_.pop_front();
  }

  void map(std::size_t choice, Line& target, const Line& a) {
    const Line& b = pick(lines_);
    const Number& number = pick(numbers_);
    const int factor = random_.number() | 1;
    if (choice == 0) {
      target = {affine(a.real, factor, 1), host::affine(a.model, factor, 1)};
    } else if (choice == 1) {
      affine(out(target.real), a.real, factor, number.real);
      target.model = host::affine(a.model, factor, number.model);
    } else if (choice == 2) {
      target = {affine(a.real, 3, number.real / 2 - 5),
                host::affine(a.model, 3, number.model / 2 - 5)};
    } else if (choice == 3) {
      subtract(out(target.real), a.real, b.real);
      target.model = host::subtract(a.model, b.model);
    } else if (choice == 4) {
      target = {subtract(a.real, b.real), host::subtract(a.model, b.model)};
    } else {
      const std::size_t count = 1 + random_.below(size_ - 1);
      const std::size_t from = random_.below(size_ - count), to = random_.below(size_ - count);
      affine(out(target.real.slice(to, count)), a.real.slice(from, count), factor, 0);
      const Elements part(a.model.data() + from, a.model.data() + from + count);
      std::ranges::copy(host::affine(part, factor, 0), target.model.data() + to);
    }
  }

  void reduce(std::size_t choice, Line& /*target*/, const Line& a) {
    if (choice < 2) return keep(sum(a.real), host::sum(a.model));
    if (choice < 4) return keep(compose(a.real), host::compose(a.model));
    if (choice == 4) check(counts_);
    counts_ = {with_.low_bits(a.real, 16, 15), host::low_bits(a.model, 15)};
  }

  void anchor(std::size_t choice, Line& target, const Line& a) {
    if (choice == 0) {
      target = {composing.inclusive(a.real), host::composing(a.model)};
    } else if (choice == 1) {
      composing.exclusive(out(target.real), a.real, 5);
      target.model = host::composing(a.model, 5);
    } else if (choice == 2) {
      target = {with_.smooth(a.real), host::smooth(a.model)};
    } else if (choice == 3) {
      with_.smooth(out(target.real), a.real);
      target.model = host::smooth(a.model);
    } else if (choice == 4) {
      with_.smooth.iterate(target.real, 2);
      target.model = host::smooth(host::smooth(target.model));
    } else {
      static const Accumulate<int(int, Index)> take{
          "int take(int cell, Index i, global const int* frame) { return (uint)cell - frame[i]; }"};
      take(out(target.real), a.real);
      target.model = host::subtract(target.model, a.model);
    }
  }

  void select(std::size_t choice, Line& /*target*/, const Line& a) {
    Line& list = pick(lists_);
    const int bit = static_cast<int>(random_.below(8));
    if (choice < 3) {
      list = {with_.has_bit(a.real, bit), host::has_bit(a.model, bit)};
    } else if (choice == 3) {
      with_.has_bit.partition(out(lists_[0].real), out(lists_[1].real), a.real, bit);
      lists_[0].model = host::has_bit(a.model, bit);
      lists_[1].model = a.model;
      std::erase_if(lists_[1].model, [=](int v) { return (v >> bit & 1) != 0; });
    } else {
      // It is 0 or the least int, so there are runs.
      const Line keys{affine(a.real, INT_MIN, 0), host::affine(a.model, INT_MIN, 0)};
      list.model.clear();
      for (std::size_t i = 0; i < size_; ++i) {
        if (i == 0 || keys.model[i] != keys.model[i - 1])
          list.model.push_back(choice == 4 ? keys.model[i] : 0);
        if (choice == 5) list.model.back() = host::sum({list.model.back(), a.model[i]});
      }
      list.real = choice == 4 ? unique(keys.real) : std::get<1>(sum.by_key(keys.real, a.real));
    }
  }

  void use_list(std::size_t choice, Line& /*target*/, const Line& /*a*/) {
    const Line& list = pick(lists_);
    Line& target = pick(lists_);
    if (choice < 2) {
      target = {affine(list.real, 3, 1), host::affine(list.model, 3, 1)};
    } else if (choice == 2) {
      with_.has_bit(out(target.real), list.real, 0);
      target.model = host::has_bit(list.model, 0);
    } else if (choice == 3 && !list.model.empty()) {
      keep(compose(list.real), host::compose(list.model));
    } else {
      keep(sum(list.real), host::sum(list.model));
    }
  }

  void reorder(std::size_t choice, Line& target, const Line& a) {
    const Elements order = tabulate<int>(size_, [&](std::size_t) { return random_.below(size_); });
    Elements model = a.model;
    if (choice < 2) {
      static const Sort<int> ascending;
      ascending(out(target.real), a.real);
      std::ranges::sort(model);
    } else if (choice < 5) {
      target.real = ossicle::gather(a.real, Vector<int>(order));
      model = tabulate<int>(size_, [&](std::size_t i) { return a.model[order[i]]; });
    } else {
      const Context::Scope whole{roomy_};
      scatter(out(target.real), a.real, Vector<int>(order));
      model = target.model;
      for (std::size_t i = 0; i < size_; ++i) model[order[i]] = a.model[i];
    }
    target.model = model;
  }

  void on_matrix(std::size_t choice, Line& /*target*/, const Line& /*a*/) {
    Square& target = pick(squares_);
    const Square& a = pick(squares_);
    const Square& b = pick(squares_);
    if (choice == 0) {
      target = {with_.differences(a.real, b.real), host::differences(a.model, b.model, side_)};
    } else if (choice == 1) {
      target = {with_.cross(a.real), host::cross(a.model, side_)};
    } else if (choice == 2) {
      target = {subtract(a.real, b.real), host::subtract(a.model, b.model)};
    } else if (choice == 3) {
      pick(lists_) = {compose.rows(a.real), host::composed_rows(a.model, side_)};
    } else if (choice == 4) {
      keep(compose(a.real), host::compose(a.model));
    } else {
      const Elements turned = host::transposed(a.model, side_);
      pick(lists_) = {compose.columns(a.real), host::composed_rows(turned, side_)};
      target = {transpose(a.real), turned};
    }
  }

  void on_rows(std::size_t choice, Line& /*target*/, const Line& /*a*/) {
    Square& target = pick(squares_);
    const Square& a = pick(squares_);
    const Square& b = pick(squares_);
    if (choice == 0) {
      composing.inclusive_rows(out(target.real), a.real);
      target.model = host::scanned_rows(a.model, side_);
    } else if (choice == 1) {
      target = {composing.exclusive_rows(a.real, 5), host::scanned_rows(a.model, side_, 5)};
    } else {
      const Line totals = choice < 4
                              ? Line{sum.rows(b.real), host::summed_rows(b.model, side_)}
                              : Line{compose.rows(a.real), host::composed_rows(a.model, side_)};
      const Elements model = host::subtract(a.model, host::per_row(totals.model, side_));
      if (choice % 2 == 0) {
        subtract(out(target.real), a.real, per_row(totals.real));
      } else {
        target.real = subtract(a.real, per_row(totals.real));
      }
      target.model = model;
      if (random_.below(3) == 0) check(totals);
    }
  }

  void on_views(std::size_t choice, Line& target, const Line& line) {
    Square& square = pick(squares_);
    const Square& a = pick(squares_);
    const Square& b = pick(squares_);
    if (choice == 0) {
      subtract(out(square.real), a.real, transposed(b.real));
      square.model = host::subtract(a.model, host::transposed(b.model, side_));
    } else if (choice == 1) {
      const Elements first(line.model.data(), line.model.data() + side_);
      square = {subtract(a.real, per_column(line.real.slice(0, side_))),
                host::subtract(a.model, host::per_column(first, side_))};
    } else if (choice == 2) {
      subtract(out(target.real), target.real, strided(line.real, size_ - 1, size_, -1));
      target.model = host::subtract(target.model, {line.model.rbegin(), line.model.rend()});
    } else if (choice == 3) {
      const std::size_t count = side_ - 1;
      const Elements model = host::affine(a.model, 3, 1);
      affine(out(block(square.real, 1, 0, count, count)), block(a.real, 0, 1, count, count), 3, 1);
      for (std::size_t row = 0; row < count; ++row) {
        std::copy_n(&model[row * side_ + 1], count, &square.model[(row + 1) * side_]);
      }
    } else if (choice == 4) {
      const Elements pairs = host::differences(a.model, host::transposed(b.model, side_), side_);
      pick(lists_) = {compose.rows(with_.differences(a.real, transposed(b.real))),
                      host::composed_rows(pairs, side_)};
    } else {
      keep(sum(transposed(a.real)), host::sum(a.model));
    }
  }

  void irregular(std::size_t choice, Line& target, const Line& a) {
    static const Sort<int> ascending;
    std::vector<Index> sizes;
    for (std::size_t left = size_; left > 0; left -= sizes.back()) {
      sizes.push_back(static_cast<Index>(random_.below(std::min(left, 2 * side_) + 1)));
    }
    const Ragged ragged(sizes);
    const auto sorted = [](Elements x) {
      std::ranges::sort(x);
      return x;
    };
    Line& list = pick(lists_);
    if (choice == 0) {
      list = {sum.segments(a.real, ragged.segments),
              ragged.each(a.model, [](const Elements& x) { return Elements{host::sum(x)}; })};
    } else if (choice == 1) {
      composing.inclusive_segments(out(target.real), a.real, ragged.segments);
      target.model = ragged.each(a.model, [](const Elements& x) { return host::composing(x); });
    } else if (choice == 2) {
      target = {ascending.segments(a.real, ragged.segments), ragged.each(a.model, sorted)};
    } else if (choice == 3) {
      list = {ascending.top(a.real, side_), sorted(a.model)};
      list.model.resize(side_);
    } else if (choice == 4) {
      const Context::Scope whole{roomy_};
      Elements either;
      std::ranges::set_union(sorted(list.model), sorted(a.model), std::back_inserter(either));
      list = {ascending.set_union(ascending(list.real), ascending(a.real)), either};
    } else {
      list.real = std::get<1>(with_.has_bit.by_key(a.real, a.real, 1));
      list.model = host::has_bit(a.model, 1);
    }
  }

  void on_host(std::size_t choice, Line& target, const Line& a) {
    const std::size_t i = random_.below(size_);
    const int element = random_.number();
    if (choice == 0) {
      target.real.set(i, target.model[i] = element);
    } else if (choice == 1) {
      target.real[i] = target.model[i] = element;
    } else if (choice == 2) {
      target.real.fill(element);
      std::ranges::fill(target.model, element);
    } else if (choice == 3) {
      target = a;
    } else {
      renew(target);
    }
  }

  void read(std::size_t choice, Line& /*target*/, const Line& a) {
    const Line& list = pick(lists_);
    if (choice < 2) return check(a);
    if (choice == 2) return check(list);
    if (choice == 3) return check(pick(squares_));
    if (choice == 4) return Context::current().finish();
    EXPECT_EQ(list.real.size(), list.model.size()) << log_;
  }

  const Anchors& with_ = anchors();
  Random random_;
  /// For the calls that cannot be split.
  Context roomy_ = Context::current();
  std::size_t side_;
  std::size_t size_;
  /// Lines have `size_` elements, and lists any number.
  std::array<Line, 3> lines_;
  std::array<Line, 2> lists_;
  std::array<Square, 2> squares_;
  std::deque<Number> numbers_;
  Variable<Vector<std::uint64_t>, std::vector<std::uint64_t>> counts_;
  /// Each step as `kind.choice`.
  std::string log_;
};

SUITE_ON_EVERY_SETUP(RandomGraphs);

std::uint64_t first_seed() { return GTEST_FLAG_GET(random_seed); }

std::uint64_t end_of_seeds() {
  const char* requested = std::getenv("OSSICLE_TEST_SEEDS");
  return first_seed() + (requested != nullptr ? std::stoull(requested) : 4);
}

TEST_P(RandomGraphs, AgreeWithTheHostModelFusedOrNotAndInChunks) {
  for (std::uint64_t seed = first_seed(); seed < end_of_seeds() && !HasFailure(); ++seed) {
    for (const bool fusion : {true, false}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", fusion " << fusion);
      const Context::Scope use{same_devices({.fusion = fusion})};
      RandomGraph(seed).run(50);
    }
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", with little memory");
    RandomGraph graph(seed);
    const Context::Scope use{same_devices({.max_memory = graph.little_memory()})};
    graph.run(50);
  }
}

TEST_P(RandomGraphs, AgreeWithTheHostModelInThreadsThatShareAContext) {
  for (std::uint64_t seed = first_seed(); seed < end_of_seeds() && !HasFailure(); ++seed) {
    const Context small = same_devices({.max_memory = RandomGraph(seed).little_memory()});
    for (const Context* shared : {&std::as_const(context), &small}) {
      in_threads(context, 3, [&](int /*thread*/) {
        SCOPED_TRACE(testing::Message()
                     << "seed " << seed << ", little memory " << (shared == &small));
        RandomGraph graph(seed);
        const Context::Scope use{*shared};
        graph.run(50);
      });
    }
  }
}

}  // namespace
}  // namespace ossicle::test
