#pragma once

namespace ossicle::graph {

/// Arranges that, when the process begins to exit, the contents of each container that may still be
/// read are computed and brought to the host while the drivers still work. Destructors of globals
/// can then read them. Call it once a driver is loaded.
void finish_at_exit();

}  // namespace ossicle::graph
