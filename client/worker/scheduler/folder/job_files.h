// The names in a job's folder, which the job's script and the controller both use. Their meaning
// and their order in time are in docs/internals/schedulers.md.
#pragma once

namespace natgrad::worker::job_files {

// The controller writes these before it submits the job, and the record last.
inline constexpr char kWork[] = "work";
inline constexpr char kScript[] = "job.sh";
inline constexpr char kSetup[] = "setup.sh";
inline constexpr char kInput[] = "stdin";
inline constexpr char kWatched[] = "watched";
inline constexpr char kRecord[] = "record";

// The submit command writes these.
inline constexpr char kSubmitOutput[] = "submit.out";
inline constexpr char kSubmitErrors[] = "submit.err";
inline constexpr char kSubmitCode[] = "submit.code";

// The script makes each of these as a folder, unless the controller has made it as a file first.
inline constexpr char kClaim[] = "claim";
inline constexpr char kEnding[] = "ending";

// The job writes these.
inline constexpr char kSchedulerLog[] = "scheduler.log";
inline constexpr char kScriptLog[] = "script.log";
inline constexpr char kOutput[] = "stdout";
inline constexpr char kErrors[] = "stderr";
inline constexpr char kPulse[] = "pulse";
inline constexpr char kSignalled[] = "signalled";
inline constexpr char kEditsAtStart[] = "edits-at-start";
inline constexpr char kEditsAtEnd[] = "edits-at-end";
inline constexpr char kEnd[] = "end";

// The controller writes these while the job lives.
inline constexpr char kUnwanted[] = "unwanted";
inline constexpr char kCancelled[] = "cancelled";

}  // namespace natgrad::worker::job_files
