#include "client/worker/progress/watch.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cpp/client.h"
#include "client/cpp/trial.h"

namespace natgrad::worker {
namespace {

// The pause between reports is this share of the time run so far, within two limits. A hopeless
// run then goes on for about 3% longer than it must. Not tuned: it trades that against calls.
constexpr int kPausesInRun = 32;
constexpr absl::Duration kShortestReportPause = absl::Milliseconds(20);
constexpr absl::Duration kLongestReportPause = absl::Seconds(10);
// A report that takes longer is given up, and its measurements go with the next one.
constexpr absl::Duration kReportTimeLimit = absl::Seconds(30);

// Measurements came "at once" if they all did within this share of a run, in its second half. That
// cannot be told of a run that is very short, or lasts for only a few looks at its file. Not tuned.
constexpr double kAtOnceShare = 0.05;
constexpr absl::Duration kShortestTimedRun = absl::Milliseconds(200);
constexpr int kFewestTimedLooks = 6;

std::vector<v1::Measurement> MeasurementsOf(const Backlog& backlog) {
  std::vector<v1::Measurement> measurements;
  for (const CurvePoint& point : backlog.Points()) {
    measurements.push_back(client::MakeMeasurement(point.step, point.value));
  }
  return measurements;
}

}  // namespace

Watch::Watch(const Simulator& simulator, const v1::Trial& trial, const Audience& audience)
    : simulator_(simulator), trial_(trial), audience_(audience) {
  if (!simulator.progress) return;
  reader_.emplace(*simulator.progress, std::bind_front(&Watch::NoteMeasurement, this));
  if (audience.session != nullptr) stop_.emplace();
}

Watch::~Watch() { Suspend(); }

void Watch::Begin(const RunStart& start) {
  Suspend();
  start_ = Clock::now() -
           absl::ToChronoNanoseconds(std::max(absl::Now() - start.time, absl::ZeroDuration()));
  if (audience_.long_runs != nullptr) {
    audience_.long_runs->Start(trial_.id(), start.folder, *start_);
  }
  if (!reader_) return;
  reader_->Rewind();
  file_.reset();
  if (const OutputFile& name = simulator_.progress->file) {
    file_.emplace(start.folder / *name);
    const auto* earlier =
        start.earlier_files != nullptr ? start.earlier_files->Find(*name) : nullptr;
    if (earlier != nullptr) file_->SkipEarlier(*earlier, *reader_);
  } else if (start.output_file) {
    file_.emplace(*start.output_file);
  }
  least_pause_ = start.least_pause;
  thread_ = std::jthread([this](const std::stop_token& cancel) { ReadAndReport(cancel); });
}

void Watch::Suspend() {
  if (audience_.long_runs != nullptr) audience_.long_runs->End(trial_.id());
  thread_ = std::jthread();
}

void Watch::Hear(absl::string_view piece) {
  if (reader_ && !file_) reader_->Consume(piece);
}

void Watch::NoteMeasurement(CurvePoint point) {
  last_arrival_ = Clock::now();
  if (!first_arrival_) first_arrival_ = last_arrival_;
  backlog_.Add(point);
}

void Watch::ReadAndReport(const std::stop_token& cancel) {
  const auto cancelled = [&] { return cancel.stop_requested(); };
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  absl::Duration pause;
  do {
    if (file_) file_->ReadNew(*reader_, cancelled);
    const bool failed = !cancelled() && !Report(cancel);
    const absl::Duration usual = absl::FromChrono(Clock::now() - *start_) / kPausesInRun;
    pause = std::clamp(failed ? std::max(2 * pause, usual) : usual, kShortestReportPause,
                       kLongestReportPause);
  } while (!sleeper.wait_for(lock, cancel,
                             absl::ToChronoMicroseconds(std::max(pause, least_pause_)), cancelled));
}

bool Watch::Report(const std::stop_token& cancel) {
  if (audience_.session == nullptr) return true;
  const std::vector<v1::Measurement> batch = MeasurementsOf(backlog_);
  if (batch.empty()) return true;
  const auto answer = audience_.session->ReportMeasurements(
      trial_, batch, {.time_limit = kReportTimeLimit, .cancel = cancel});
  if (!answer.ok()) {
    if (client::IsTransient(answer.status())) return false;
    audience_.on_refusal(absl::IsUnimplemented(answer.status())
                             ? "the server is too old to take measurements"
                             : absl::StrCat("the server refuses the measurements of trial ",
                                            trial_.id(), ": ", answer.status().message()));
    return false;
  }
  backlog_.RemoveThrough(batch.back().step());
  if (answer->stop()) stop_->Set();
  return true;
}

std::optional<CurveReading> Watch::Finish(ProcessResult::End end, const Event& abort) {
  if (start_) duration_ = absl::FromChrono(Clock::now() - *start_);
  Suspend();
  if (!reader_ || !start_) return std::nullopt;
  const bool by_itself = end == ProcessResult::End::kExited || end == ProcessResult::End::kAnswered;
  // What a simulator writes in answer to the stop is no part of the curve that was judged.
  const bool reads_on = file_ && end != ProcessResult::End::kStoppedEarly;
  const bool caught_up =
      !reads_on || file_->ReadNew(*reader_, [&] { return !by_itself || abort.is_set(); });
  if (end == ProcessResult::End::kExited && caught_up) reader_->EndLine();

  CurveReading reading{.tally = reader_->tally()};
  if (!first_arrival_) {
    const OutputFile& name = simulator_.progress->file;
    const bool unread = file_ && !file_->status().ok();
    reading.why_empty =
        absl::StrCat(name ? name->string() : "standard output", ": ",
                     unread ? std::string(file_->status().message()) : reader_->WhyEmpty());
    return reading;
  }
  reading.came_at_once =
      reading.tally.measurements > 1 &&
      duration_ >= std::max(kShortestTimedRun, kFewestTimedLooks * least_pause_) &&
      absl::FromChrono(*first_arrival_ - *start_) > duration_ / 2 &&
      absl::FromChrono(last_arrival_ - *first_arrival_) < kAtOnceShare * duration_;
  return reading;
}

void Watch::Complete(v1::Result& result) const {
  const bool full = result.problem_case() == v1::Result::PROBLEM_NOT_SET && !result.stopped_early();
  if (full && start_ && audience_.long_runs != nullptr) audience_.long_runs->NoteFullRun(duration_);
  if (!reader_ || result.has_interruption()) return;
  // Left unset, it would follow the server's last answer, which may have come too late.
  if (full) result.set_stopped_early(false);
  const std::vector<v1::Measurement> rest = MeasurementsOf(backlog_);
  result.mutable_measurements()->Add(rest.begin(), rest.end());
}

}  // namespace natgrad::worker
