// Contexts, and the buffers of other OpenCL code. Handles travel as integers.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include <ossicle/detail/progress.hpp>
#include <ossicle/interop.hpp>

#include "module.hpp"
#include "tensor.hpp"
#include "waiting.hpp"

namespace ossicle::python {
namespace {

using Handle = std::uintptr_t;
using Released = nb::call_guard<nb::gil_scoped_release>;

/// The contexts that this thread has entered.
std::vector<std::unique_ptr<Context::Scope>>& scopes() {
  thread_local std::vector<std::unique_ptr<Context::Scope>> entered;
  return entered;
}

Context context_of(const std::string& devices, std::optional<bool> as_gpu,
                   std::optional<bool> fusion, std::size_t max_memory) {
  ContextOptions options{.fusion = fusion, .max_memory = max_memory};
  if (as_gpu) options.treat_as = *as_gpu ? DeviceKind::gpu : DeviceKind::cpu;
  return Context(devices, options);
}

void finish(const Context& context) {
  wait([&] { return detail::begin_computing(context); },
       [context] { detail::await_devices(context); });
  const nb::gil_scoped_release others_run;
  context.finish();
}

auto described(const std::vector<DeviceInfo>& devices) {
  std::vector<std::tuple<std::string, std::string, std::string, const char*, std::size_t, bool>>
      all;
  all.reserve(devices.size());
  for (const DeviceInfo& device : devices) {
    all.emplace_back(device.name, device.platform, device.selector,
                     device.kind == DeviceKind::gpu ? "gpu" : "cpu", device.memory,
                     device.shares_host_memory);
  }
  return all;
}

auto stats_of(const Context& context) {
  const Stats stats = context.stats();
  return std::tuple(stats.launches, stats.builds, stats.bytes_uploaded, stats.bytes_downloaded,
                    stats.bytes_allocated, stats.peak_bytes_allocated);
}

Array adopted(const Type& type, const Shape& shape, Handle buffer, std::size_t offset) {
  return detail::adopt_buffer(type, shape, std::bit_cast<cl_mem>(buffer), offset);
}

nb::object read_buffer(Handle buffer, std::size_t offset, std::size_t count, const Type& type,
                       nb::object dtype) {
  Contents contents = [&] {
    const nb::gil_scoped_release others_run;
    const Array theirs = adopted(type, {.columns = count}, buffer, offset);
    return share(theirs);
  }();
  return Tensor::wrap({std::move(contents), std::move(dtype), 1});
}

void write_buffer(Handle buffer, const Tensor& whole) {
  const Contents contents = whole.contents();
  const nb::gil_scoped_release others_run;
  Array theirs = adopted(contents->type(), contents->shape(), buffer, 0);
  theirs = *contents;
}

}  // namespace

void bind_contexts(nb::module_& module) {
  nb::class_<Context>(module, "Context")
      .def("devices", [](const Context& self) { return described(self.devices()); })
      .def("finish", finish)
      .def("stats", stats_of)
      .def("reset_stats", &Context::reset_stats)
      .def("enter",
           [](const Context& self) { scopes().push_back(std::make_unique<Context::Scope>(self)); })
      .def("leave",
           [](const Context& /*self*/) {
             if (!scopes().empty()) scopes().pop_back();
           })
      .def("handles", [](const Context& self) {
        const interop::Handles first(0, self);
        return std::tuple(std::bit_cast<Handle>(first.context()),
                          std::bit_cast<Handle>(first.queue()));
      });
  module.def("context", context_of, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
             Released());
  module.def(
      "adopt_queue",
      [](Handle queue) { return interop::adopt_queue(std::bit_cast<cl_command_queue>(queue)); },
      Released());
  module.def(
      "current", [] { return Context(Context::current()); }, Released());
  module.def(
      "find", [](const std::string& devices) { return described(Context::find(devices)); },
      Released());
  module.def("read_buffer", read_buffer);
  module.def("write_buffer", write_buffer);
}

}  // namespace ossicle::python
