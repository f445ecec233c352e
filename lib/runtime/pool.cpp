#include "runtime/pool.hpp"

#include <unistd.h>

#include <bit>

#include "support/pixels.hpp"
#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

constexpr std::size_t smallest_class = 256;
constexpr std::size_t most_idle_buffers = 256;
constexpr std::size_t bytes_always_kept = std::size_t{64} << 20;

struct HostPool {
  Pool pool;
  std::size_t bytes_in_use = 0;
  std::size_t installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
                          static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
};

}  // namespace

std::size_t Pool::size_class(std::size_t bytes) {
  return round_up(std::max(bytes, smallest_class),
                  std::max(std::bit_floor(bytes) / 8, smallest_class));
}

std::unique_ptr<Memory> Pool::take(std::size_t size, const Layout& image) {
  for (auto newest = idle_.end(); newest != idle_.begin();) {
    if ((*--newest)->size() != size) continue;
    const Layout& other = (*newest)->image();
    if (image && other ? *image != *other : image != other) continue;
    std::unique_ptr<Memory> memory = std::move(*newest);
    idle_.erase(newest);
    bytes_ -= size;
    return memory;
  }
  return nullptr;
}

void Pool::give(std::unique_ptr<Memory> memory, std::size_t limit) {
  bytes_ += memory->size();
  idle_.push_back(std::move(memory));
  trim(limit);
}

void Pool::make_way(std::size_t bytes_in_use, std::size_t room) {
  trim(std::min(room, std::max(bytes_in_use, bytes_always_kept)));
}

void Pool::trim(std::size_t limit) {
  while (bytes_ > limit || idle_.size() > most_idle_buffers) {
    bytes_ -= idle_.front()->size();
    idle_.erase(idle_.begin());
  }
}

std::shared_ptr<Memory> allocate_on_host(std::size_t bytes) {
  static auto* const host = new HostPool;
  const std::size_t free = host->installed - std::min(host->installed, host->bytes_in_use);
  std::unique_ptr<Memory> memory;
  if (bytes <= free) {
    const std::size_t size = Pool::size_class(bytes);
    memory = host->pool.take(size);
    if (!memory) {
      host->pool.make_way(host->bytes_in_use, free - bytes);
      memory = Memory::on_host(size);
    }
    if (!memory) {
      host->pool.trim(0);
      memory = Memory::on_host(size);
    }
  }
  if (!memory) {
    throw HostIsFull(text("the host is out of memory: ", bytes, " bytes are needed, and at most ",
                          free, " are free"),
                     bytes, free);
  }
  host->bytes_in_use += memory->size();
  return {memory.release(), [](Memory* idle) {
            host->bytes_in_use -= idle->size();
            host->pool.give(std::unique_ptr<Memory>(idle), host->installed / 8);
          }};
}

}  // namespace ossicle::runtime
