#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "server/records/history.h"
#include "server/records/records.pb.h"
#include "server/session/best_keeper.h"
#include "server/spec/goal.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

// A session's optimizer and best trial. Every call to the optimizer is noted as a step, so that a
// snapshot and the steps since rebuild it. Not safe for concurrent use.
class Search {
 public:
  // The spec must be complete; errors name fields within it. `algorithm` may be "auto".
  static absl::StatusOr<std::unique_ptr<Search>> Create(const v1::Spec& spec,
                                                        const std::string& algorithm);

  const std::string& algorithm() const { return algorithm_; }
  const SpaceCodec& codec() const { return codec_; }
  bool noisy() const { return problem_.noisy; }
  const Goal& goal() const { return goal_; }
  const Optimizer& optimizer() const { return *optimizer_; }
  const BestKeeper& best_keeper() const { return best_keeper_; }

  // A completed or failed trial as the optimizer sees it.
  Outcome OutcomeOf(const v1::Trial& trial) const;

  // Passes the target and the number of evaluations that the time limit leaves to a noisy search,
  // which repeats points according to both. Does nothing for a search without noise.
  void FollowBudget(const storage::SessionStatus& status);

  // What a plan follows from, besides results. A plan may be adopted as long as this is unchanged,
  // also by a search that was loaded anew or has followed other servers.
  struct PlanBasis {
    bool operator==(const PlanBasis&) const = default;

    uint64_t seed = 0;
    int64_t proposals = 0;
  };
  PlanBasis plan_basis() const { return {problem_.seed, proposals_}; }

  // As the optimizer's. The adopted bytes become a step, so repeating the steps computes nothing.
  Preparation Prepare(int count) const;
  void Adopt(std::string prepared);

  // Nothing if the optimizer needs a result first. It computes a plan itself if it has none.
  std::optional<Point> Propose(int64_t id);
  void Observe(const v1::Trial& trial, const Point& point);
  void Withdraw(int64_t id);
  void SetBudget(const v1::Budget& budget);
  // Starts anew, without a budget, from the seed mixed with `salt`. Only before the first trial.
  void Reseed(uint64_t salt);

  bool has_steps() const { return !steps_.steps().empty(); }
  // An event that holds the steps since the last call.
  storage::Event TakeSteps() { return std::exchange(steps_, {}); }

  // About the size of a snapshot, without making one.
  size_t StateBytes();
  // The state after all steps so far, of which the last belongs to event `revision`.
  std::string Snapshot(int64_t revision);

  // Brings a new search to where the stored one stood, and returns the number of steps repeated.
  // Without a usable snapshot, that is all of them.
  absl::StatusOr<int64_t> Recover(std::optional<std::string> snapshot, const History& history);

  // Repeats the steps of the events after a revision, and returns their number. `note` sees each
  // event.
  absl::StatusOr<int64_t> Follow(const History& history, int64_t after_revision,
                                 const std::function<void(int64_t, const storage::Event&)>& note);

  // How many trials are read from the store at once.
  size_t trials_per_read() const;

 private:
  Search(std::string algorithm, SpaceCodec codec, Goal goal, Problem problem);

  std::optional<Point> ProposeAsPlanned(int64_t id);
  void SetTarget(double target);
  void SetMaxEvaluations(int64_t limit);

  absl::Status Reset();
  absl::Status ResetWithSeed(uint64_t seed);
  // Returns the snapshot's revision.
  absl::StatusOr<int64_t> Restore(std::string bytes);
  absl::Status ReplayAll(const std::vector<storage::Step>& steps, const History& history);
  absl::Status Replay(const storage::Step& step, const History::Trials& trials,
                      const History& history);

  std::string algorithm_;
  SpaceCodec codec_;
  Goal goal_;
  Problem problem_;
  bool reseeded_ = false;

  std::unique_ptr<Optimizer> optimizer_;
  BestKeeper best_keeper_;
  int64_t max_evaluations_ = 0;  // As the optimizer knows it. Zero: no limit.
  // The optimizer had no point and nothing has changed since, so asking again would only add steps.
  bool declined_ = false;
  int64_t proposals_ = 0;  // Calls of the optimizer's Propose, declined ones included.
  storage::Event steps_;
};

}  // namespace natgrad::server
