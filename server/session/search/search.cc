#include "server/session/search/search.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>

#include "base/status_macros.h"
#include "core/registry.h"
#include "core/space/formulas/rules.h"
#include "core/support/archive.h"
#include "core/support/stable_hash.h"
#include "server/session/progress/budget.h"
#include "server/spec/goal_formulas.h"
#include "server/spec/results/retraction.h"
#include "server/spec/spec.h"

namespace natgrad::server {
namespace {

// A replay reads trials in batches. These sizes trade queries against memory, and were not tuned.
constexpr size_t kMostTrialsPerRead = 500;
constexpr size_t kNumbersPerRead = 1'000'000;

uint64_t Checksum(const storage::Snapshot& snapshot, std::string_view state) {
  return CombineHash(StableHash(state) ^ snapshot.seed(), snapshot.revision());
}

// Serializes a snapshot up to the first byte of its state, which the caller appends as the last
// field.
std::string SerializeHead(const storage::Snapshot& without_state, size_t state_bytes) {
  constexpr uint32_t kLengthDelimited = 2;
  constexpr uint32_t kStateField = storage::Snapshot::kStateFieldNumber;
  std::string head = without_state.SerializeAsString();
  {
    google::protobuf::io::StringOutputStream appender(&head);
    google::protobuf::io::CodedOutputStream output(&appender);
    output.WriteTag((kStateField << 3U) | kLengthDelimited);
    output.WriteVarint64(state_bytes);
  }
  return head;
}

// Returns how many of a session's evaluations are the optimizer's to plan. That is at least one,
// since zero means no limit, here as in `evaluations`.
int64_t OptimizersShare(int64_t evaluations, const storage::SessionStatus& status) {
  return evaluations == 0 ? 0 : std::max<int64_t>(evaluations - status.outside_evaluations(), 1);
}

// Returns the id of the trial that must be read to replay a step, or zero if there is none.
int64_t TrialToReplay(const storage::Step& step) {
  return std::max({step.proposed(), step.observed(), step.reserved(), step.relearned()});
}

}  // namespace

absl::StatusOr<std::unique_ptr<Search>> Search::Create(const v1::Spec& spec,
                                                       const std::string& algorithm) {
  NATGRAD_ASSIGN_OR_RETURN(SpaceCodec codec, SpaceCodec::Create(spec));
  NATGRAD_ASSIGN_OR_RETURN(Problem problem, ToProblem(spec, codec.space()));
  problem.grids = codec.grids();
  if (std::optional<Problem> narrowed = WithLimitsAsRules(spec, problem)) {
    problem = *std::move(narrowed);
  } else if (!codec.space().rules().empty()) {
    // Made once, since that may take long and every restart of the optimizer needs it.
    NATGRAD_ASSIGN_OR_RETURN(problem.allowed, AllowedPointsOf(problem));
  }
  std::string chosen = ResolveAlgorithm(algorithm, problem);
  std::unique_ptr<Search> search(
      new Search(std::move(chosen), std::move(codec), Goal(spec), std::move(problem)));
  NATGRAD_RETURN_IF_ERROR(search->Reset());
  return search;
}

Search::Search(std::string algorithm, SpaceCodec codec, Goal goal, Problem problem)
    : algorithm_(std::move(algorithm)),
      codec_(std::move(codec)),
      goal_(std::move(goal)),
      split_goal_(goal_, codec_.space()),
      problem_(std::move(problem)),
      best_keeper_(goal_, problem_.noisy) {}

absl::Status Search::Reset() {
  NATGRAD_ASSIGN_OR_RETURN(std::unique_ptr<Optimizer> made,
                           MakeOptimizer(algorithm_, problem_, &design_));
  optimizer_ = std::make_unique<OutsideTrials>(std::move(made), problem_);
  best_keeper_ = BestKeeper(goal_, problem_.noisy);
  max_evaluations_ = 0;
  proposals_ = 0;
  declined_ = false;
  return absl::OkStatus();
}

absl::Status Search::ResetWithSeed(uint64_t seed) {
  problem_.seed = seed;
  reseeded_ = true;
  return Reset();
}

void Search::Reseed(uint64_t salt) {
  if (design_ != nullptr && !problem_.noisy) return;
  // This cannot fail, since the same problem gave an optimizer before.
  ResetWithSeed(CombineHash(problem_.seed, salt)).IgnoreError();
  steps_.add_steps()->set_seed(problem_.seed);
}

absl::StatusOr<std::unique_ptr<Search>> Search::Restarted() const {
  std::unique_ptr<Search> search(new Search(algorithm_, codec_, goal_, problem_));
  const uint64_t seed =
      design_ != nullptr ? problem_.seed : CombineHash(problem_.seed, StableHash("restart"));
  NATGRAD_RETURN_IF_ERROR(search->ResetWithSeed(seed));
  search->steps_.add_steps()->set_seed(seed);
  return search;
}

void Search::ResumeDesignOf(const Search& predecessor, std::span<const uint64_t> settled) {
  if (predecessor.design_ != nullptr) Adopt(predecessor.design_->HandOver(settled));
}

Outcome Search::OutcomeOf(const v1::Trial& trial, const Point& point) const {
  Outcome outcome = split_goal_.OutcomeOf(trial, point);
  // A trial's gradient was checked when it was told.
  outcome.gradient = codec_.DecodeGradient(trial.gradient()).value_or(std::vector<double>());
  for (double& derivative : outcome.gradient) derivative = goal_.Orient(derivative);
  outcome.residuals.assign(trial.residuals().begin(), trial.residuals().end());
  return outcome;
}

void Search::FollowBudget(const storage::SessionStatus& status) {
  if (!problem_.noisy) return;
  const v1::Budget& budget = status.budget();
  const double target = budget.has_target() ? goal_.Orient(budget.target()) : -kInfinity;
  if (target != best_keeper_.target().value_or(-kInfinity)) SetTarget(target);
  const int64_t before =
      max_evaluations_ == 0 ? 0 : max_evaluations_ + status.outside_evaluations();
  const int64_t planned = OptimizersShare(PlannedEvaluations(status, before), status);
  if (planned != max_evaluations_) SetMaxEvaluations(planned);
}

void Search::SetTarget(double target) {
  const std::optional<double> value = target > -kInfinity ? std::optional(target) : std::nullopt;
  optimizer_->SetTarget(value);
  best_keeper_.SetTarget(value);
  declined_ = false;
  steps_.add_steps()->set_target(target);
}

Preparation Search::Prepare(int count) const {
  return count == 0 || declined_ ? nullptr : optimizer_->Prepare(count);
}

void Search::Adopt(std::string prepared) {
  optimizer_->Adopt(prepared);
  storage::Plan& plan = *steps_.add_steps()->mutable_adopted();
  plan.set_state_version(StateVersion(algorithm_));
  plan.set_prepared(std::move(prepared));
}

std::optional<Point> Search::Propose(int64_t id) {
  if (const Preparation preparation = Prepare(1)) Adopt(preparation());
  return declined_ ? std::nullopt : ProposeAsPlanned(id);
}

std::optional<Point> Search::ProposeAsPlanned(int64_t id) {
  ++proposals_;
  std::optional<Point> point = optimizer_->Propose(id);
  if (!point) {
    declined_ = true;
    steps_.add_steps()->set_declined(id);
    return std::nullopt;
  }
  steps_.add_steps()->set_proposed(id);
  return point;
}

void Search::Observe(const v1::Trial& trial, const Point& point) {
  const Outcome outcome = OutcomeOf(trial, point);
  // An enqueued trial holds a reservation, even if an import has brought its result.
  if (trial.imported() && !trial.enqueued()) {
    optimizer_->Import(point, outcome);
  } else {
    optimizer_->Observe(trial.id(), point, outcome);
  }
  best_keeper_.Observe(trial.id(), point, outcome);
  declined_ = false;
  steps_.add_steps()->set_observed(trial.id());
}

void Search::Relearn(const v1::Trial& trial, const Point& point) {
  const Outcome outcome = OutcomeOf(trial, point);
  optimizer_->Import(point, outcome);
  best_keeper_.Observe(trial.id(), point, outcome);
  steps_.add_steps()->set_relearned(trial.id());
}

void Search::Reserve(int64_t id, const Point& point) {
  optimizer_->Reserve(id, point);
  steps_.add_steps()->set_reserved(id);
}

void Search::Withdraw(int64_t id) {
  optimizer_->Withdraw(id);
  declined_ = false;
  steps_.add_steps()->set_withdrawn(id);
}

void Search::SetBudget(const storage::SessionStatus& status) {
  SetMaxEvaluations(OptimizersShare(status.budget().max_evaluations(), status));
}

void Search::SetMaxEvaluations(int64_t limit) {
  max_evaluations_ = limit;
  optimizer_->SetBudget(limit > 0 ? std::optional(limit) : std::nullopt);
  declined_ = false;
  steps_.add_steps()->set_max_evaluations(limit);
}

size_t Search::StateBytes() { return Archive::Size(*optimizer_, best_keeper_); }

// Serializing a message that holds the state would copy the state. Instead the state is saved after
// some spare bytes, which the message's other fields then replace.
std::string Search::Snapshot(int64_t revision) {
  std::array<char, 64> room{};
  std::string bytes =
      Archive::Save(room, *optimizer_, best_keeper_, max_evaluations_, declined_, proposals_);
  const std::string_view state = std::string_view(bytes).substr(room.size());
  storage::Snapshot snapshot;
  snapshot.set_revision(revision);
  snapshot.set_state_version(StateVersion(algorithm_));
  if (reseeded_) snapshot.set_seed(problem_.seed);
  snapshot.set_checksum(Checksum(snapshot, state));
  bytes.replace(0, room.size(), SerializeHead(snapshot, state.size()));
  return bytes;
}

absl::StatusOr<int64_t> Search::Restore(std::string bytes) {
  NATGRAD_ASSIGN_OR_RETURN(const auto snapshot, ParseStored<storage::Snapshot>(bytes));
  std::string().swap(bytes);  // Frees the stored copy before the optimizer takes its own memory.
  if (snapshot.checksum() != Checksum(snapshot, snapshot.state()))
    return absl::DataLossError("it is damaged");
  if (snapshot.state_version() != StateVersion(algorithm_)) {
    return absl::FailedPreconditionError("it is from another release");
  }
  if (snapshot.has_seed()) NATGRAD_RETURN_IF_ERROR(ResetWithSeed(snapshot.seed()));
  NATGRAD_RETURN_IF_ERROR(Archive::Restore(snapshot.state(), *optimizer_, best_keeper_,
                                           max_evaluations_, declined_, proposals_));
  return snapshot.revision();
}

absl::StatusOr<int64_t> Search::Recover(std::optional<std::string> snapshot,
                                        const History& history) {
  const absl::StatusOr<int64_t> restored = snapshot ? Restore(*std::move(snapshot)) : 0;
  if (!restored.ok()) {
    spdlog::warn("rebuilding an optimizer from its trials, as its snapshot is unusable: {}",
                 std::string(restored.status().message()));
    NATGRAD_RETURN_IF_ERROR(Reset());
  }
  return Follow(history, restored.value_or(0), [](int64_t, const storage::Event&) {});
}

absl::StatusOr<int64_t> Search::Follow(
    const History& history, int64_t after_revision,
    const std::function<void(int64_t, const storage::Event&)>& note) {
  int64_t replayed = 0;
  std::vector<storage::Step> steps;
  NATGRAD_RETURN_IF_ERROR(history.VisitEvents(
      after_revision, [&](int64_t revision, const storage::Event& event) -> absl::StatusOr<bool> {
        note(revision, event);
        replayed += event.steps_size();
        for (const storage::Step& step : event.steps()) {
          steps.push_back(step);
          if (steps.size() < trials_per_read()) continue;
          NATGRAD_RETURN_IF_ERROR(ReplayAll(std::exchange(steps, {}), history));
        }
        return true;
      }));
  NATGRAD_RETURN_IF_ERROR(ReplayAll(steps, history));
  return replayed;
}

size_t Search::trials_per_read() const {
  return std::clamp<size_t>(kNumbersPerRead / codec_.space().size(), 1, kMostTrialsPerRead);
}

absl::Status Search::ReplayAll(const std::vector<storage::Step>& steps, const History& history) {
  std::vector<int64_t> ids;
  for (const storage::Step& step : steps) {
    if (const int64_t id = TrialToReplay(step); id != 0) ids.push_back(id);
  }
  NATGRAD_ASSIGN_OR_RETURN(const History::Trials trials, history.ReadTrials(ids));
  for (const storage::Step& step : steps) NATGRAD_RETURN_IF_ERROR(Replay(step, trials, history));
  steps_.Clear();
  return absl::OkStatus();
}

// The stored trials are facts. Where this build proposes another point than the stored one, it
// withdraws its own, and the optimizer later takes the stored point's result as an import.
absl::Status Search::Replay(const storage::Step& step, const History::Trials& trials,
                            const History& history) {
  if (step.call_case() == storage::Step::CALL_NOT_SET) {
    NATGRAD_RETURN_IF_ERROR(RequireKnownFields(step));
    return absl::DataLossError("a stored step of the session is empty");
  }
  if (step.has_seed()) return ResetWithSeed(step.seed());
  if (step.has_max_evaluations()) {
    SetMaxEvaluations(step.max_evaluations());
  } else if (step.has_target()) {
    SetTarget(step.target());
  } else if (step.has_withdrawn()) {
    Withdraw(step.withdrawn());
  } else if (step.has_adopted()) {
    // Without the plan, the proposals that follow do the computation.
    const storage::Plan& plan = step.adopted();
    if (plan.state_version() == StateVersion(algorithm_)) optimizer_->Adopt(plan.prepared());
  } else if (step.has_declined()) {
    if (ProposeAsPlanned(step.declined())) Withdraw(step.declined());
  } else if (const int64_t id = TrialToReplay(step); id != 0) {
    return ReplayOnTrial(step, trials.at(id).trial(), history);
  }
  return absl::OkStatus();
}

absl::Status Search::ReplayOnTrial(const storage::Step& step, const v1::Trial& stored,
                                   const History& history) {
  NATGRAD_ASSIGN_OR_RETURN(const Point point, codec_.Decode(stored.params()));
  if (step.has_reserved()) {
    Reserve(stored.id(), point);
  } else if (step.has_proposed()) {
    if (ProposeAsPlanned(stored.id()) != point) Withdraw(stored.id());
  } else {
    // One trial at a time, since a batch of residuals could take hundreds of megabytes. A result
    // that was retracted later is replayed as it came, so that the stored plans still fit.
    NATGRAD_ASSIGN_OR_RETURN(const v1::Trial trial,
                             history.WithResiduals(BeforeRetraction(goal_, stored)));
    step.has_observed() ? Observe(trial, point) : Relearn(trial, point);
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
