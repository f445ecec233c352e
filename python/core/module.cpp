#include "module.hpp"

#include <cstring>

#include <ossicle/error.hpp>

namespace ossicle::python {
namespace {

namespace nb = nanobind;

/// The classes are Python's, in _errors.py.
template <class... Details>
void raise(const char* kind, const Error& error, const Details&... details) {
  const nb::object made =
      nb::module_::import_("ossicle._errors")
          .attr("made")(kind, nb::bytes(error.what(), std::strlen(error.what())), details...);
  PyErr_SetObject(made.type().ptr(), made.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const SourceError& error) {
    raise("SourceError", error, error.line(), error.column());
  } catch (const IndexError& error) {
    raise("IndexError", error, error.line(), error.column(), error.index(), error.size());
  } catch (const OutOfMemory& error) {
    raise("OutOfMemory", error, error.requested(), error.available());
  } catch (const ArgumentError& error) {
    raise("ArgumentError", error);
  } catch (const DeviceError& error) {
    raise("DeviceError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

}  // namespace
}  // namespace ossicle::python

NB_MODULE(_core, module) {
  using namespace ossicle::python;
  // Plans and types are kept for good.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(translate);
  module.attr("version") = OSSICLE_VERSION;
  bind_sources(module);
  bind_tensors(module);
  bind_plans(module);
  bind_contexts(module);
  prepare_waiting();
}
