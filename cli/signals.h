#pragma once

#include "client/worker/process/event.h"

namespace natgrad::cli {

// From now on, SIGINT and SIGTERM set this event instead of ending the process.
const worker::Event& CatchStopSignals();

// The same event as a drain. SIGINT, and any second signal, aborts as well.
worker::Stop CatchWorkerSignals();

// Lets the signals end the process again.
void ReleaseStopSignals();

// Zero if none has come.
int CaughtSignal();

}  // namespace natgrad::cli
