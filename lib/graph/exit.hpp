#pragma once

namespace ossicle::graph {

/// Arranges that, when the process begins to exit, every container's contents are computed and
/// brought to the host while the drivers still work. Destructors of globals can then read them.
/// Call it once a driver is loaded.
void finish_at_exit();

}  // namespace ossicle::graph
