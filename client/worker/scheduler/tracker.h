// Follows one submitted job, by the scheduler's polls and by the job's folder, until it is over.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/worker/scheduler/scheduler.h"

namespace natgrad::worker {

class Tracker {
 public:
  // The job's submit command must have ended. `hurried` is as for Poller::Subscriber.
  Tracker(Scheduler& scheduler, BatchJob job, bool hurried = false);

  // Takes in the newest poll, and then looks at the folder. In that order, a job that has left the
  // scheduler has written all that it ever will.
  void Update(const Event& abort);
  // How long to wait before the next Update.
  absl::Duration pause() const { return subscriber_.pause(); }

  // Cancels what the last poll listed of the job. It may be called after every Update, and repeats
  // the command only if that seems to have had no effect.
  void Cancel(const Event& abort);

  const BatchJob& job() const { return job_; }
  const JobSigns& signs() const { return signs_; }
  // Empty if neither the submit command nor a poll has told it.
  const std::string& id() const { return id_; }
  // Whether the job runs no more and never will, so that its folder is final.
  bool is_over() const { return over_; }
  // Whether the job is in the queue although its script has started: it was requeued, or the
  // scheduler has it twice.
  bool is_queued_again() const { return queued_again_; }
  // Whether the scheduler still remembers the job.
  bool is_listed() const { return !listed_.empty(); }
  int failed_polls() const { return failed_polls_; }
  // How the scheduler says that it ended the job, if it did.
  std::optional<CutOff> FindCutOff() const;

 private:
  void TakeIn(const Listing& listing);
  void TellOfWrongListing(bool pulsed) const;
  bool IsLive() const;
  bool DecideOver();

  Scheduler& scheduler_;
  const BatchJob job_;
  Poller::Subscriber subscriber_;
  std::string id_;
  JobSigns signs_;
  bool over_ = false;

  // From the last poll that succeeded.
  absl::Time listed_at_;
  std::vector<ListedJob> listed_;
  bool queued_again_ = false;
  bool was_live_ = false;
  // How many polls in a row have failed, and how many of the others have not shown the job alive.
  int failed_polls_ = 0;
  int absences_ = 0;

  // By SteadyNow: when these were first seen, and when the job last showed any life.
  absl::Time start_seen_ = absl::InfiniteFuture();
  absl::Time end_seen_ = absl::InfiniteFuture();
  absl::Time last_life_;
  absl::Time next_cancel_ = absl::InfinitePast();
};

}  // namespace natgrad::worker
