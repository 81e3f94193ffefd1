// The link to the scheduler, which all jobs of a process share.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "client/worker/scheduler/commands/backend.h"
#include "client/worker/scheduler/commands/poller.h"
#include "client/worker/scheduler/commands/submitter.h"

namespace natgrad::worker {

// Thread-safe.
struct Scheduler {
  // `of_job` must outlive the object.
  Scheduler(const SchedulerSettings& of_job, Notifier on_news)
      : settings(of_job),
        notify(std::move(on_news)),
        backend(settings.type == SchedulerSettings::Type::kSlurm ? MakeSlurmBackend(settings)
                                                                 : MakeCommandsBackend(settings)),
        poller(settings, *backend, notify),
        submitter(*backend, poller, notify) {}

  const SchedulerSettings& settings;
  const Notifier notify;
  const std::unique_ptr<const Backend> backend;
  Poller poller;
  Submitter submitter;

  // How many of the session's trials wait for their job to start, and how many are past that.
  std::atomic<int> queued = 0;
  std::atomic<int> started = 0;
  // How many jobs in a row have ended without starting their simulator.
  std::atomic<int> false_starts = 0;

  // Each of these troubles tends to come with every job, and is told once.
  std::atomic<bool> told_of_obstacle = false;
  std::atomic<bool> told_of_unlisted_job = false;
  std::atomic<bool> told_of_lingering_job = false;
  std::atomic<bool> told_of_failed_cancel = false;
};

}  // namespace natgrad::worker
