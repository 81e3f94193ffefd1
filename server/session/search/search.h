// A session's optimizer, in a form that can be stored and rebuilt.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/design/resumable_design.h"
#include "core/optimizer.h"
#include "core/problem.h"
#include "server/records/history.h"
#include "server/records/records.pb.h"
#include "server/session/search/best_keeper.h"
#include "server/session/search/outside_trials.h"
#include "server/spec/goal.h"
#include "server/spec/results/split_goal.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

// Wraps the optimizer and the best trial. Every call to the optimizer is noted as a step, so that a
// snapshot and the steps after it rebuild both. Not safe for concurrent use.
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

  // Returns a completed or failed trial as the optimizer sees it, with its gradient and residuals.
  // One that was stopped early has its estimated value, or NaN.
  Outcome OutcomeOf(const v1::Trial& trial, const Point& point) const;

  // Passes the target and the number of evaluations that the time limit leaves to a noisy search,
  // which repeats points according to both. Does nothing for a search without noise.
  void FollowBudget(const storage::SessionStatus& status);

  // Identifies the proposals that a plan was computed after. The plan may be adopted as long as
  // this is unchanged, even by a search that was loaded anew or has replayed other servers' steps.
  struct PlanBasis {
    bool operator==(const PlanBasis&) const = default;

    uint64_t seed = 0;
    int64_t proposals = 0;
  };
  PlanBasis plan_basis() const { return {problem_.seed, proposals_}; }

  // These call the optimizer's methods of the same names. The adopted bytes become a step, so that
  // a replay need not compute them again.
  Preparation Prepare(int count) const;
  void Adopt(std::string prepared);

  // Returns nothing if the optimizer needs a result first. If it needs a plan and has none, the
  // plan is computed here.
  std::optional<Point> Propose(int64_t id);
  void Observe(const v1::Trial& trial, const Point& point);
  void Withdraw(int64_t id);
  // Gives the optimizer the part of the budget that is its to plan.
  void SetBudget(const storage::SessionStatus& status);
  // Tells the optimizer of an open trial that it did not propose.
  void Reserve(int64_t id, const Point& point);
  // Restarts the optimizer, without a budget, from the seed mixed with `salt`. Call it only before
  // the first trial. Without noise a design keeps its seed, since it passes over known points.
  void Reseed(uint64_t salt);

  // Returns a search of the same problem that knows no trial and no budget. Unless it is a design,
  // its seed is another, so that it does not draw the same points again. Its first step makes a
  // replay start anew too.
  absl::StatusOr<std::unique_ptr<Search>> Restarted() const;
  // Gives a restarted search a result that its predecessor had.
  void Relearn(const v1::Trial& trial, const Point& point);
  // Makes a restarted design go on as its predecessor's. Does nothing for any other algorithm. See
  // ResumableDesign::HandOver for `settled`.
  void ResumeDesignOf(const Search& predecessor, std::span<const uint64_t> settled);
  // Adds the step from which watchers learn that a trial was retracted.
  void NoteRetraction(int64_t id) { steps_.add_steps()->set_retracted(id); }

  bool has_steps() const { return !steps_.steps().empty(); }
  // Returns an event that holds the steps since the last call.
  storage::Event TakeSteps() { return std::exchange(steps_, {}); }

  // Returns about the size of a snapshot, without making one.
  size_t StateBytes();
  // Serializes the state after all steps so far, the last of which belongs to the event `revision`.
  std::string Snapshot(int64_t revision);

  // Brings a new search to where the stored one stood, and returns the number of steps that it
  // replayed. Without a usable snapshot, that is all of them.
  absl::StatusOr<int64_t> Recover(std::optional<std::string> snapshot, const History& history);

  // Replays the steps of the events after a revision, and returns their number. `note` sees each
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
  absl::Status ReplayOnTrial(const storage::Step& step, const v1::Trial& stored,
                             const History& history);

  std::string algorithm_;
  SpaceCodec codec_;
  Goal goal_;
  SplitGoal split_goal_;
  Problem problem_;
  bool reseeded_ = false;

  std::unique_ptr<OutsideTrials> optimizer_;
  ResumableDesign* design_ = nullptr;  // Within `optimizer_`, if that hands out a design.
  BestKeeper best_keeper_;
  int64_t max_evaluations_ = 0;  // The budget that the optimizer was last given. Zero: no limit.
  // The optimizer had no point and nothing has changed since, so asking again would only add steps.
  bool declined_ = false;
  int64_t proposals_ = 0;  // Calls of the optimizer's Propose, declined ones included.
  storage::Event steps_;
};

}  // namespace natgrad::server
