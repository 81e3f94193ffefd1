#include "cli/signals.h"

#include <atomic>
#include <csignal>

namespace natgrad::cli {
namespace {

// Never destroyed, since a signal may come during exit.
const worker::Event* stop = nullptr;
std::atomic<int> caught = 0;

void Handle(int signal) {
  caught = signal;
  stop->Set();
}

void HandleWith(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
}

}  // namespace

const worker::Event& CatchStopSignals() {
  if (stop == nullptr) stop = new worker::Event;
  HandleWith(Handle);
  return *stop;
}

void ReleaseStopSignals() { HandleWith(SIG_DFL); }

int CaughtSignal() { return caught; }

}  // namespace natgrad::cli
