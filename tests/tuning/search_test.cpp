#include "../../tools/command/tune/search.hpp"

#include <functional>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using namespace command::tune;

using Model = std::function<double(std::size_t a, std::size_t b)>;

std::size_t value_in(const Values& values, const char* name) {
  return values.contains(name) ? values.at(name) : 1;
}

/// Its times are a formula of the parameters `a` and `b`. A negative one is a wrong result.
class Modelled : public Case {
 public:
  Modelled(bool leads, Model model) : leads_(leads), model_(std::move(model)) {}

  std::string name() const override { return leads_ ? "leading" : "following"; }
  bool leads() const override { return leads_; }
  bool depends_on(const std::string& /*parameter*/) override { return true; }
  std::string fault(const Values& values) override { return seconds(values) < 0 ? "wrong" : ""; }
  double seconds(const Values& values) override {
    return model_(value_in(values, "a"), value_in(values, "b"));
  }

 private:
  bool leads_;
  Model model_;
};

class TuningSearch : public testing::Test, public Observer {
 protected:
  void add(bool leads, Model model) {
    cases.push_back(std::make_unique<Modelled>(leads, std::move(model)));
  }
  Finding found(std::size_t stored_a = 1) {
    return search({{"a", "", {1, 2, 3}, 1, stored_a}, {"b", "", {1, 2, 3}, 1, 1}}, cases, *this);
  }

  bool proceed(const std::string& /*subject*/, double /*done*/) override { return steps-- > 0; }
  void measured(const Values& /*values*/, const std::string& /*verdict*/) override {}
  void failed(const Values& values, const std::string& fault) override {
    faults += spelled(values) + ": " + fault + '\n';
  }

  Cases cases;
  int steps = 1'000'000;
  std::string faults;
};

TEST_F(TuningSearch, FindsTheFastestValuesAndTheirGains) {
  add(true, [](auto a, auto b) { return (a == 3 ? 0.5 : a == 2 ? 0.8 : 1) * (b == 2 ? 0.5 : 1); });
  add(false, [](auto, auto) { return 1; });
  const Finding finding = found();
  EXPECT_EQ(finding.values, (Values{{"a", 3}, {"b", 2}}));
  EXPECT_TRUE(finding.finished);
  EXPECT_EQ(finding.least_gain, 1);
  EXPECT_EQ(finding.most_gain, 4);
  EXPECT_EQ(finding.best_case, "leading");
}

TEST_F(TuningSearch, ReturnsToAParameterWhenAnotherHasChanged) {
  add(true, [](auto a, auto b) { return b != 2 ? 1 : a == 3 ? 0.5 : 0.8; });
  EXPECT_EQ(found().values, (Values{{"a", 3}, {"b", 2}}));
}

TEST_F(TuningSearch, PassesOverAWinnerThatIsSlowerInAnyCase) {
  add(true, [](auto a, auto) { return 1.0 / static_cast<double>(a); });
  add(false, [](auto a, auto) { return a == 3 ? 1.04 : 1; });
  EXPECT_EQ(found().values, (Values{{"a", 2}}));
}

TEST_F(TuningSearch, LetsNoSmallLossesAddUp) {
  add(true, [](auto a, auto b) { return (a == 2 ? 0.5 : 1) * (b == 2 ? 0.5 : 1); });
  add(false, [](auto a, auto b) { return (a == 2 ? 1.015 : 1) * (b == 2 ? 1.015 : 1); });
  EXPECT_EQ(found().values, (Values{{"a", 2}}));
}

TEST_F(TuningSearch, ReportsAndPassesOverAWrongResult) {
  add(true, [](auto a, auto) { return 1.0 / static_cast<double>(a); });
  add(false, [](auto a, auto) { return a == 3 ? -1 : 1; });
  EXPECT_EQ(found().values, (Values{{"a", 2}}));
  EXPECT_EQ(faults, "a=3: following: wrong\n");
}

TEST_F(TuningSearch, TakesNeitherNoiseNorDriftNorATinyGainForAWin) {
  Random random(7);
  double drift = 1;
  const std::vector<Model> models{
      [&](auto, auto) { return 1 + static_cast<double>(random.below(1000)) / 2000; },
      [&](auto, auto) { return drift *= 0.95; }, [](auto a, auto) { return a == 2 ? 0.99 : 1; }};
  for (const Model& model : models) {
    cases.clear();
    add(true, model);
    for (int attempt = 0; attempt < 20; ++attempt) EXPECT_EQ(found().values, Values{});
  }
}

TEST_F(TuningSearch, FindsAGainInNoise) {
  Random random(7);
  add(true, [&](auto a, auto) {
    return (a == 2 ? 0.8 : 1) + static_cast<double>(random.below(1000)) / 10000;
  });
  EXPECT_EQ(found().values, (Values{{"a", 2}}));
}

TEST_F(TuningSearch, KeepsStoredValuesOnlyWhileTheyWin) {
  add(true, [](auto a, auto) { return a == 1 ? 1 : 0.5; });
  EXPECT_EQ(found(3).values, (Values{{"a", 3}}));
  add(false, [](auto a, auto) { return a == 1 ? 1 : 1.1; });
  EXPECT_EQ(found(3).values, Values{});
}

TEST_F(TuningSearch, GivesOnlyProvenValuesWheneverTimeRunsOut) {
  add(true, [](auto a, auto b) { return 1.0 / static_cast<double>(a * b); });
  add(false, [](auto, auto b) { return b == 1 ? 1 : 2; });
  std::set<std::optional<Values>> seen;
  for (int allowed = 0;; ++allowed) {
    steps = allowed;
    const Finding finding = found(2);
    seen.insert(finding.values);
    if (finding.finished) break;
  }
  EXPECT_EQ(seen,
            (std::set<std::optional<Values>>{std::nullopt, Values{{"a", 2}}, Values{{"a", 3}}}));
}

}  // namespace
}  // namespace ossicle::test
