// Decides what becomes of each trial of a fork's source under the new session's spec.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/records/records.pb.h"
#include "server/spec/goal.h"
#include "server/spec/results/verdict.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

// A source's trial that fits the new session, in the form in which it is imported.
struct TrialCopy {
  int64_t source_trial_id = 0;
  // Equal to ForkJudge::IdentityOf for the trial that the import will store.
  uint64_t identity = 0;
  v1::ImportedTrial imported;
};

// A source's enqueued trial that fits the new session and has no result yet.
struct DesignCopy {
  // Equal to ForkJudge::HashOfPoint for the trial that will be queued.
  uint64_t point_hash = 0;
  // In a noisy session, which of the designs at this point it is, from 1. Otherwise always 1.
  int64_t occurrence = 1;
  v1::Design design;
};

// Makes copies of the trials that fit the new session, and counts the others by cause. It applies
// the checks of an import beforehand, because one refused trial would void its whole batch. Not
// safe for concurrent use.
class ForkJudge {
 public:
  // Both specs must be complete. `lengths` are those that the new session's results must have.
  // `source_best` is the source's best trial, if it has one. Errors name fields within `new_spec`.
  static absl::StatusOr<ForkJudge> Create(const v1::Spec& source_spec, const v1::Spec& new_spec,
                                          ToldLengths lengths,
                                          const std::optional<v1::Trial>& source_best);

  // Returns nothing if the trial is left out, or is added to designs(). `curve` is empty unless
  // keeps_curves().
  std::optional<TrialCopy> Copy(v1::Trial trial, const storage::Curve& curve);

  // A hash of the point and the result of a trial of the new session. Retracting the trial does not
  // change it.
  absl::StatusOr<uint64_t> IdentityOf(v1::Trial stored) const;
  absl::StatusOr<uint64_t> HashOfPoint(const v1::Trial& stored) const;

  // The designs found so far, in the source's order.
  const std::vector<DesignCopy>& designs() const { return designs_; }

  // The sum of the squared residuals is the source's first objective, so residuals are of use only
  // if that is the same.
  bool keeps_residuals() const { return keeps_residuals_; }
  // A curve, too, is one of the source's first objective.
  bool keeps_curves() const { return keeps_residuals_; }
  const Goal& goal() const { return goal_; }
  bool noisy() const { return noisy_; }
  const ToldLengths& lengths() const { return lengths_; }

  // The trials left out so far, sorted by description.
  std::vector<v1::LeftOutTrials> LeftOut() const;

 private:
  ForkJudge(const v1::Spec& source_spec, const v1::Spec& new_spec, SpaceCodec codec,
            ToldLengths lengths);

  // Whether a completed trial of the source is copied, and is feasible if it was so before.
  bool KeepsStanding(v1::Trial trial) const;
  // Moves the point out of the trial.
  void AddDesign(v1::Trial& trial, const Point& point);
  // Moves the numbers out of the trial.
  v1::Result TakeResult(v1::Trial& trial, const Point& point) const;

  void LeaveOutForPoint(const v1::Trial& trial);
  void LeaveOutForResult(int64_t trial_id, const Point& point, const v1::Result& result,
                         const absl::Status& refusal);
  // `detail` follows "trial ID" in the example.
  void LeaveOut(int64_t trial_id, v1::LeftOutCause cause, const std::string& name,
                const std::string& detail);

  SpaceCodec codec_;
  Goal source_goal_;
  Goal goal_;
  ToldLengths lengths_;
  bool noisy_;
  bool keeps_gradients_;
  bool keeps_residuals_;
  // Why the trials that were stopped early are left out. Empty if they are copied.
  std::string doubt_of_stops_;
  // The derived values of both sessions. The new session computes its own from measured metrics.
  std::vector<std::string> derived_names_;
  std::map<std::pair<v1::LeftOutCause, std::string>, v1::LeftOutTrials> left_out_;
  std::vector<DesignCopy> designs_;
  absl::flat_hash_map<uint64_t, int64_t> design_counts_;  // By the hash of their point.
};

}  // namespace natgrad::server
