#include <cstdlib>

namespace ossicle::test {
namespace {

// The tests never see the user's own tuning file, however they are started. OSSICLE_TEST_TUNING
// names one to run them with.
[[maybe_unused]] const int tuning_chosen = [] {
  const char* wanted = std::getenv("OSSICLE_TEST_TUNING");
  return setenv("OSSICLE_TUNING", wanted != nullptr ? wanted : "off", 1);
}();

// Tests change these. Adding one later would move the environment while a driver's threads read it.
[[maybe_unused]] const int places_kept =
    setenv("OSSICLE_DEVICES", "", 0) | setenv("OSSICLE_MAX_ALLOCATION", "", 0);

}  // namespace
}  // namespace ossicle::test
