#include "cli/signals.h"

#include <atomic>
#include <csignal>

namespace natgrad::cli {
namespace {

// The events are never destroyed, since a signal may come during exit.
const worker::Event* stop = nullptr;
const worker::Event* abort_at_once = nullptr;
std::atomic<int> caught = 0;

void Handle(int signal) {
  if (caught.exchange(signal) != 0 || signal == SIGINT) abort_at_once->Set();
  stop->Set();
}

void HandleWith(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
}

}  // namespace

const worker::Event& CatchStopSignals() {
  if (stop == nullptr) {
    stop = new worker::Event;
    abort_at_once = new worker::Event;
  }
  HandleWith(Handle);
  return *stop;
}

worker::Stop CatchWorkerSignals() { return {.drain = CatchStopSignals(), .abort = *abort_at_once}; }

void CatchLogout() {
  if (std::signal(SIGHUP, Handle) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

void ReleaseStopSignals() {
  HandleWith(SIG_DFL);
  if (std::signal(SIGHUP, SIG_DFL) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

int CaughtSignal() { return caught; }

}  // namespace natgrad::cli
