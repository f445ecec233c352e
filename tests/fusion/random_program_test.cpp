// Random programs give the same with fusion, without it, and in a model on the host.
//
// Each new chain of calls costs a build, so by default chains are short. OSSICLE_TEST_SEEDS=n runs
// n seeds and lets chains grow freely.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class RandomProgram : CommonSkeletons {
 public:
  RandomProgram(std::uint64_t seed, bool short_chains)
      : random_(seed), short_chains_(short_chains) {
    size_ = std::array<std::size_t, 5>{1, 2, 7, 257, 3001}[random_.below(5)];
    for (Variable& variable : variables_) replace(variable);
  }

  /// Stops at the first difference from the model.
  void run(int steps) {
    for (int i = 0; i < steps && !testing::Test::HasFailure(); ++i) step();
    for (Variable& variable : variables_) read(variable);
    for (const auto& [scalar, expected] : scalars_) EXPECT_EQ(scalar.value(), expected) << log_;
  }

 private:
  struct Variable {
    char name;
    Vector<int> real = {};
    std::vector<int> model = {};
    /// At least as many as the deferred calls behind it.
    int calls = 0;
    bool chosen_block = false;
  };

  void step() {
    Variable& target = pick();
    Variable& a = pick();
    Variable& b = pick();
    const std::size_t action = random_.below(16);
    log_ += std::to_string(action) + ":" + target.name + a.name + b.name + " ";
    switch (action) {
      case 0:
      case 1:
      case 2:
        return map(target, a, action == 0);
      case 3:
      case 4:
      case 5:
        return zip(target, a, b, action == 3);
      case 6:
        return reduce(a);
      case 7:
        return read_extra(target, a);
      case 8:
        return write_extra(target, a);
      case 9:
        return read(a);
      case 10:
        return touch_element(target);
      case 11:
        return copy(target, a);
      case 12:
        return std::swap(target, a);
      case 13:
        return resize(target);
      case 14:
        return redistribute(target);
      default:
        return random_.below(2) == 0 ? replace(target) : Context::current().finish();
    }
  }

  Variable& pick() { return variables_[random_.below(variables_.size())]; }

  /// Has the variable stored if more calls than these might be deferred behind it.
  void limit(Variable& variable, int calls) const {
    if (!short_chains_ || variable.calls <= calls) return;
    variable.real.get(0);
    variable.calls = 0;
  }

  static void assign(Variable& target, Vector<int> result, int calls) {
    target.real = std::move(result);
    target.calls = calls;
    target.chosen_block = false;
  }

  void replace(Variable& target) {
    target.model = numbers(size_, random_.bits());
    assign(target, Vector<int>(target.model), 0);
  }

  void map(Variable& target, Variable& a, bool into) {
    const int factor = random_.number() | 1;
    const int term = random_.number();
    limit(a, 1);
    target.model = host::affine(a.model, factor, term);
    if (into) {
      affine(out(target.real), a.real, factor, term);
      target.calls = 0;
    } else {
      assign(target, affine(a.real, factor, term), a.calls + 1);
    }
  }

  void zip(Variable& target, Variable& a, Variable& b, bool into) {
    limit(b, 0);
    limit(a, 1);
    target.model = host::subtract(a.model, b.model);
    if (into) {
      subtract(out(target.real), a.real, b.real);
      target.calls = 0;
    } else {
      assign(target, subtract(a.real, b.real), a.calls + b.calls + 1);
    }
  }

  void reduce(Variable& a) {
    limit(a, 1);
    scalars_.emplace_back(compose(a.real), host::compose(a.model));
  }

  /// A chosen block would show each device only its part of an extra.
  static void show_whole(Variable& variable) {
    if (variable.chosen_block) variable.real.distribute(Distribution::copy());
    variable.chosen_block = false;
  }

  void read_extra(Variable& target, Variable& table) {
    show_whole(table);
    target.model = host::reversed(table.model);
    assign(target, gather(indices(size_), table.real, size_ - 1), 2);
  }

  void write_extra(Variable& bins, Variable& a) {
    if (&bins == &a) return;
    limit(a, 0);
    bins.real.distribute(Distribution::copy([](uint x, uint y) { return x + y; }, 0));
    bins.chosen_block = false;
    if (random_.below(2) == 0) bins.real.distribute(Distribution::single(any_device()));
    bins.model = host::tally(a.model, bins.model);
    tally(a.real, out(bins.real), size_);
    bins.calls = 0;
  }

  void read(Variable& a) const {
    EXPECT_TRUE(holds(a.real, a.model)) << a.name << " after " << log_;
    a.calls = 0;
  }

  void touch_element(Variable& target) {
    const std::size_t i = random_.below(size_);
    EXPECT_EQ(target.real.get(i), target.model[i]) << log_;
    target.model[i] = random_.number();
    if (random_.below(2) == 0) {
      target.real.set(i, target.model[i]);
    } else {
      target.real[i] = target.model[i];
    }
    target.calls = 0;
  }

  static void copy(Variable& target, const Variable& a) {
    target.real = a.real;
    target.model = a.model;
    target.calls = a.calls;
    target.chosen_block = target.chosen_block || a.chosen_block;
  }

  void resize(Variable& target) {
    for (const std::size_t size : {random_.below(2 * size_), size_}) {
      const int element = random_.number();
      target.real.resize(size, element);
      target.model.resize(size, element);
    }
  }

  std::size_t any_device() { return random_.below(Context::current().device_count()); }

  void redistribute(Variable& target) {
    std::vector<double> weights(Context::current().device_count());
    for (double& weight : weights) weight = static_cast<double>(random_.below(3));
    weights[any_device()] += 1;
    const std::array choices{Distribution::block(), Distribution::block(weights),
                             Distribution::single(any_device()), Distribution::copy()};
    const Distribution& choice = choices[random_.below(choices.size())];
    target.real.distribute(choice);
    target.chosen_block = choice.kind() == Distribution::Kind::block;
  }

  Random random_;
  bool short_chains_;
  std::size_t size_;
  std::array<Variable, 4> variables_{{{'a'}, {'b'}, {'c'}, {'d'}}};
  std::vector<std::pair<Scalar<int>, int>> scalars_;
  /// Each step as `action:variables`.
  std::string log_;
};

SUITE_ON_EVERY_SETUP(RandomPrograms);

TEST_P(RandomPrograms, AgreeWithTheHostModelFusedOrNot) {
  const char* requested = std::getenv("OSSICLE_TEST_SEEDS");
  const std::uint64_t seeds = requested != nullptr ? std::stoull(requested) : 24;
  for (std::uint64_t seed = 0; seed < seeds && !HasFailure(); ++seed) {
    for (const bool fusion : {true, false}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", fusion " << fusion);
      // Every other seed has one device fewer, so that pairs of devices are covered too.
      const bool fewer = seed % 2 == 1 && device_count() > 2;
      const Context::Scope use{fewer ? first_device(device_count() - 1, {.fusion = fusion})
                                     : same_devices({.fusion = fusion})};
      RandomProgram(seed, requested == nullptr).run(80);
    }
  }
}

}  // namespace
}  // namespace ossicle::test
