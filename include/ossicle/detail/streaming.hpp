#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include <ossicle/detail/export.hpp>

namespace ossicle::detail {

/// Is told how many of its chunks a call has begun, such as `Reduce "add"`. A call may go through
/// them more than once. It must not use the library.
using ChunkWatcher =
    std::function<void(const std::string& call, std::size_t begun, std::size_t count)>;

/// For all calls of the process that do not fit their device. Null ends that.
OSSICLE_API void watch_chunks(ChunkWatcher watcher);

}  // namespace ossicle::detail
