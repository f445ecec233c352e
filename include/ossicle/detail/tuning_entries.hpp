#pragma once

#include <string>
#include <vector>

#include <ossicle/detail/export.hpp>

namespace ossicle::detail {

/// Whom an entry of the tuning file is for.
struct TuningEntry {
  std::string name;
  std::string platform;
};

/// In the file's order. There are none if the file is missing or is ignored.
OSSICLE_API std::vector<TuningEntry> tuning_entries();

}  // namespace ossicle::detail
