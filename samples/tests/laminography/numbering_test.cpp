#include "laminography/numbering.hpp"

#include <algorithm>
#include <stdexcept>

#include <gtest/gtest.h>

namespace laminography::test {
namespace {

using Names = std::vector<std::string>;

Names tiffs(Names stems) {
  for (std::string& stem : stems) stem += ".tif";
  return stems;
}

std::string refusal(const Names& stems) {
  try {
    in_order(tiffs(stems), Spacing::even);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Numbering, GoesByValue) {
  for (const Names& stems : std::vector<Names>{
           {"p_-30", "p_-15", "p_0", "p_15"},
           {"p_-45", "p_-30", "p_-15"},
           {"a/-2", "a/-1", "a/+0", "a/+1"},
           {"p-30", "p-15", "p0", "p15"},
           {"p--30", "p--15", "p-0", "p-15"},
           {"p-9", "p-10", "p-11"},
           {"größé-9", "größé-10", "größé-11"},
           {"2024-01-05-9", "2024-01-05-10", "2024-01-05-11"},
           {"p_0.25", "p_0.5", "p_0.75", "p_1"},
           {"p_-0,5deg", "p_-0,25deg", "p_0deg", "p_0,25deg"},
           {"p_0.0", "p_0.3", "p_0.7", "p_1.0"},
           {"s1.1", "s1.2", "s1.3", "s1.4", "s1.5", "s1.6", "s1.7", "s1.8", "s1.9", "s1.10"},
           {"p_235958_1", "p_235959_2", "p_000001_3"},
           {"p_0_90.0", "p_1_45.0", "p_2_0.0"}}) {
    Names shuffled = tiffs(stems);
    std::ranges::reverse(shuffled);
    EXPECT_EQ(in_order(shuffled, Spacing::even), tiffs(stems));
  }
}

TEST(Numbering, NamesWhatBreaksASeries) {
  for (const auto& [stems, message] : std::vector<std::pair<Names, std::string>>{
           {{"p_0_cam1", "p_1_cam1", "p_3_cam1"}, "jump from p_1_cam1.tif to p_3_cam1.tif"},
           {{"p_0", "p_2", "p_3"}, "jump from p_0.tif to p_2.tif"},
           {{"p_0.5", "p_1.0", "p_2.0"}, "jump from p_1.0.tif to p_2.0.tif"},
           {{"p_0_cam1", "p_0_cam2", "p_1_cam1", "p_1_cam2"}, "no one number counts the files"},
           {{"p_1", "p_01"}, "do not differ in a number"},
           {{"flat", "p_1", "p_2"}, "not one numbered series"}}) {
    EXPECT_NE(refusal(stems).find(message), std::string::npos) << refusal(stems);
    EXPECT_EQ(in_order(tiffs(stems), Spacing::any).size(), stems.size());
  }
}

}  // namespace
}  // namespace laminography::test
