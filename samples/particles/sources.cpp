#include "sources.hpp"

#include <ossicle/detail/inspect.hpp>
#include <ossicle/error.hpp>

#include "common/files.hpp"

using namespace ossicle;

Source read_snippet(const std::string& path, const Bindings& table) {
  samples::outputs().protect(path);
  Source source = Source::file(path);
  Source as_bound = source;
  for (const auto& [name, binding] : table.all()) {
    if (binding.present()) as_bound.define("HAS_" + name);
  }
  for (std::size_t device = 0; device < Context::current().device_count(); ++device) {
    try {
      for (const std::string& file : detail::inspect_snippet(as_bound, {device}).included) {
        samples::outputs().protect(file);
      }
    } catch (const SourceError&) {
      break;  // the Snippet reports it, in the precision that it has
    }
  }
  return source;
}
