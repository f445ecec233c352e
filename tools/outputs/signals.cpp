#include "signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace ossicle::signals {
namespace {

/// Never freed, since a handler may be reading it.
struct Doomed {
  std::string path;
  const Doomed* next;
};
std::atomic<const Doomed*> doomed = nullptr;

constexpr int running = 0, paused = -1, ending = -2;
/// One of the above, or the signal that came during a pause.
std::atomic<int> state = running;

void handle(int signal) {
  int before = state;
  do {
    if (before != running && before != paused) return;
  } while (!state.compare_exchange_weak(before, before == paused ? signal : ending));
  if (before == paused) return;
  for (const Doomed* file = doomed; file != nullptr; file = file->next) unlink(file->path.c_str());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void install_handlers() {
  [[maybe_unused]] static const bool installed = [] {
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ}) {
      if (std::signal(signal, handle) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
    return true;
  }();
}

}  // namespace

void remove_on_signal(const std::string& path) {
  install_handlers();
  doomed = new Doomed{path, doomed};
}

Pause::Pause() {
  install_handlers();
  int before = running;
  // Otherwise another thread is in the handler, and about to end the program.
  while (!state.compare_exchange_strong(before, paused) && before == ending) pause();
}

Pause::~Pause() {
  if (const int signal = state.exchange(running); signal > 0) handle(signal);
}

}  // namespace ossicle::signals
