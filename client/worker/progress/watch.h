// Watches one simulation while it runs: reads its measurements, reports them, and learns whether to
// stop it.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/strings/string_view.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "client/worker/process/event.h"
#include "client/worker/process/process.h"
#include "client/worker/progress/backlog.h"
#include "client/worker/progress/curve_reader.h"
#include "client/worker/progress/growing_file.h"
#include "client/worker/progress/long_runs.h"
#include "client/worker/simulator.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::client {
class Session;
}  // namespace natgrad::client

namespace natgrad::worker {

// Who hears of a running simulation. By default nobody does, and so it is never stopped.
struct Audience {
  // Gets the measurements.
  const client::Session* session = nullptr;
  LongRuns* long_runs = nullptr;
  // Called, from any thread, if the server refuses the measurements.
  std::function<void(const std::string&)> on_refusal = [](const std::string&) {};
};

// Where and since when a simulation runs.
struct RunStart {
  // The trial's folder, as this machine sees it.
  std::filesystem::path folder;
  // What that folder held before the simulation. Null: nothing.
  const EarlierFiles* earlier_files = nullptr;
  // The file that gets standard output. It need not exist yet. Unset: the runner calls Hear.
  std::optional<std::filesystem::path> output_file = std::nullopt;
  // It may be hours ago. Time in a queue is no part of the run.
  absl::Time time = absl::Now();
  // The least time between two looks at a file, to spare a file server.
  absl::Duration least_pause = absl::ZeroDuration();
};

// What was read of a finished simulation's curve.
struct CurveReading {
  CurveTally tally;
  // Where the measurements were sought, and why there is none. Empty if there are some.
  std::string why_empty;
  // Whether the measurements came all at once, late in the run, as buffered output does.
  bool came_at_once = false;
};

// A runner calls Begin when the simulation really runs, and Hear if it has standard output in a
// pipe. Once should_stop() is true, it ends the simulation and returns End::kStoppedEarly, unless
// the simulation has ended by itself by then. That is all: files are read and the server is called
// on the watch's own thread, so no call here waits for the server. The calls must not overlap.
//
// In a job without `progress` there is no thread, and the watch only keeps the time.
class Watch {
 public:
  // The arguments, and what `audience` points to, must outlive the watch.
  Watch(const Simulator& simulator, const v1::Trial& trial, const Audience& audience);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  // Starts to watch, and reads files from their beginning. Nothing is reported before the reading
  // has caught up, so a run is never judged by its old lines alone. Call it again after a restart,
  // and also for a run that is found finished, so that its curve goes with its result.
  void Begin(const RunStart& start);
  // Stops watching until the next Begin, as when a job is back in its queue.
  void Suspend();
  // Takes the next piece of standard output.
  void Hear(absl::string_view piece);

  // Whether the server has said to stop. It stays true, and is safe to call from any thread.
  bool should_stop() const { return stop_ && stop_->is_set(); }
  // The same as an event to wait for. Null if the simulation is never stopped.
  const Event* stop_event() const { return stop_ ? &*stop_ : nullptr; }

  // The rest is for the evaluator, once the runner has returned.

  // Reads the rest of the curve, unless `abort` is set. Nothing in a job without `progress`.
  std::optional<CurveReading> Finish(ProcessResult::End end, const Event& abort);
  // Gives the result the measurements that the server lacks, and says whether it is a full one.
  void Complete(v1::Result& result) const;

 private:
  using Clock = std::chrono::steady_clock;

  void NoteMeasurement(CurvePoint point);
  void ReadAndReport(const std::stop_token& cancel);
  // Returns false if the server did not take the measurements.
  bool Report(const std::stop_token& cancel);

  const Simulator& simulator_;
  const v1::Trial& trial_;
  const Audience& audience_;
  // Unset before the first Begin.
  std::optional<Clock::time_point> start_;
  absl::Duration least_pause_;
  absl::Duration duration_;
  // If there is a file, the thread uses these four, and otherwise Hear does.
  std::optional<GrowingFile> file_;
  std::optional<CurveReader> reader_;
  std::optional<Clock::time_point> first_arrival_;
  Clock::time_point last_arrival_;
  Backlog backlog_;
  std::optional<Event> stop_;
  std::jthread thread_;
};

}  // namespace natgrad::worker
