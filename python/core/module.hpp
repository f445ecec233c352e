#pragma once

#include <nanobind/nanobind.h>

// The parts of `ossicle._core`, whose interface is in _core.pyi.
namespace ossicle::python {

void bind_sources(nanobind::module_& module);
void bind_tensors(nanobind::module_& module);
void bind_plans(nanobind::module_& module);
void bind_contexts(nanobind::module_& module);
void prepare_waiting();

}  // namespace ossicle::python
