#pragma once

#include <ossicle/context.hpp>
#include <ossicle/detail/array.hpp>

// What a front needs to know of deferred work, and to wait in a way that can be interrupted.
namespace ossicle::detail {

/// Passing a container as a temporary tells the planner that it will not be read again. This takes
/// that back, or says it afterwards.
OSSICLE_API void set_named(const Array& array, bool is_named);

/// Whether a call may take it as an input of any shape with as many elements: it is stored, or each
/// of its elements only depends on others at the same place.
OSSICLE_API bool takes_any_shape(const Array& array);

/// These enqueue what a read or `finish` would, and return whether anything is left to wait for.
OSSICLE_API bool begin_computing(const Array& array);
OSSICLE_API bool begin_computing(const Context& context);

/// Any thread may call it.
OSSICLE_API void await_devices(const Context& context);

/// For a process that is about to exit while devices are busy. It then waits for them no more, and
/// must free no container.
OSSICLE_API void abandon_devices();

}  // namespace ossicle::detail
