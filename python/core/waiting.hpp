#pragma once

#include <functional>

namespace ossicle::python {

/// Waits for the devices without the GIL, in a way that Ctrl-C ends. `begin` enqueues the work and
/// tells whether there is any to wait for. `end` blocks. It may run on another thread and outlast
/// an interrupted wait, so it must own what it uses.
void wait(const std::function<bool()>& begin, std::function<void()> end);

/// Python is exiting while the devices still do interrupted work, so nothing may be freed.
bool are_devices_abandoned();

}  // namespace ossicle::python
