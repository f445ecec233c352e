#include <ossicle/detail/rehearsal.hpp>

#include "embedded/hooks_cl.hpp"
#include "embedded/work_item_cl.hpp"
#include "support/text.hpp"

namespace ossicle::detail {

std::string abridged(std::string program) {
  const auto leave_out = [&](std::string_view part, const char* name) {
    const std::size_t place = program.find(part);
    if (place == std::string::npos) return;
    program.replace(place, part.size(),
                    text("// (", name, ", which every kernel has, is left out)\n"));
  };
  leave_out(embedded::work_item_cl, "work_item.cl");
  leave_out(embedded::hooks_cl, "hooks.cl");
  return program;
}

}  // namespace ossicle::detail
