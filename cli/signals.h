// Turns SIGINT and SIGTERM into events, so that a command can stop in an orderly way.
#pragma once

#include "client/worker/process/event.h"

namespace natgrad::cli {

// From now on, SIGINT and SIGTERM set the returned event instead of ending the process.
const worker::Event& CatchStopSignals();

// Catches the signals with two levels of urgency. Either signal sets `drain`, which lets running
// work finish. SIGINT, and any second signal, also sets `abort`.
worker::Stop CatchWorkerSignals();

// From now on, SIGHUP counts as SIGTERM does, unless it is ignored, as under nohup. Call it after
// one of the two above.
void CatchLogout();

// Lets the signals end the process again.
void ReleaseStopSignals();

// The number of the last signal that was caught, or zero if none has come.
int CaughtSignal();

}  // namespace natgrad::cli
