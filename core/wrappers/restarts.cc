#include "core/wrappers/restarts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/support/archive.h"
#include "core/support/stable_hash.h"
#include "core/wrappers/forwarding.h"
#include "core/wrappers/run_judge.h"

namespace natgrad {
namespace {

constexpr int kMaxRestarts = 1'000'000;
// The tolerances of IsRealGain. They are heuristics, which lie above the error of a converged run.
constexpr double kRelativeGain = 1e-9;
constexpr double kAbsoluteGain = 1e-11;

// Whether a value has improved by more than the last digits in which runs that end in the same
// optimum differ. The absolute tolerance serves an optimum of zero. It is scaled down if the whole
// gain since the `first` result is below 1, for an objective whose values are all tiny.
bool IsRealGain(double before, double after, double first) {
  return before - after >
         kRelativeGain * std::abs(before) + kAbsoluteGain * std::min(1.0, std::abs(first - after));
}

// Tracks the best result of all runs, and how many runs in a row have failed to improve it.
class Progress {
 public:
  void Observe(const Outcome& outcome) {
    if (!first_) first_ = outcome.ForRanking();
    varied_ = varied_ || RanksBefore(outcome, *first_) || RanksBefore(*first_, outcome);
    if (RanksBefore(outcome, best_)) best_ = outcome.ForRanking();
  }

  // Includes the current run. It is zero while all results are alike, which is WithPatience's case
  // to end.
  int FruitlessRuns() const { return !varied_ || RunHasGained() ? 0 : fruitless_runs_ + 1; }

  const Outcome& best_before_run() const { return best_before_run_; }

  void EndRun() {
    fruitless_runs_ = FruitlessRuns();
    best_before_run_ = best_;
  }

  void Transfer(Archive& archive) {
    archive(first_, varied_, best_, best_before_run_, fruitless_runs_);
  }

 private:
  bool RunHasGained() const {
    const Outcome& before = best_before_run_;
    if (!RanksBefore(best_, before)) return false;
    if (before.failed || before.feasible() != best_.feasible()) return true;
    if (best_.feasible()) return IsRealGain(before.value, best_.value, first_->value);
    return IsRealGain(before.Violation(), best_.Violation(), first_->Violation());
  }

  std::optional<Outcome> first_;
  bool varied_ = false;
  Outcome best_ = Outcome::Failure();
  Outcome best_before_run_ = Outcome::Failure();
  int fruitless_runs_ = 0;
};

class Restarts final : public ForwardingOptimizer {
 public:
  Restarts(RunFactory make_run, uint64_t seed, std::optional<int64_t> limit, RunEnd end)
      : ForwardingOptimizer(nullptr),
        make_run_(std::move(make_run)),
        seed_(seed),
        limit_(limit),
        end_(end) {
    MakeRun();
  }

  std::optional<Point> Propose(Ticket ticket) override {
    std::optional<Point> point = JudgeHasEndedRun() ? std::nullopt : inner().Propose(ticket);
    if (!point && RestartIfDue()) point = inner().Propose(ticket);
    if (!point) return std::nullopt;
    last_ticket_ = ticket;
    ++proposals_;
    run_is_new_ = false;
    RestartIfDue();
    return point;
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    progress_.Observe(outcome);
    if (ticket > last_ended_ticket_) {
      inner().Observe(ticket, point, outcome);
      if (end_ == RunEnd::kJudged) {
        judge_.Observe(outcome, inner().GenerationSize(), progress_.best_before_run());
      }
    }
    RestartIfDue();
  }

  // The judge does not see imported results, since they say nothing about this run's progress.
  void Import(const Point& point, const Outcome& outcome) override {
    progress_.Observe(outcome);
    inner().Import(point, outcome);
    run_is_new_ = false;
    RestartIfDue();
  }

  void Withdraw(Ticket ticket) override {
    inner().Withdraw(ticket);
    RestartIfDue();
  }

  void SetBudget(std::optional<int64_t> budget) override {
    budget_ = budget;
    PassOnBudget();
    RestartIfDue();
  }

  std::optional<Convergence> Converged() const override {
    std::optional<Convergence> convergence = RunConvergence();
    if (convergence && !limit_ && !run_is_new_) {
      absl::StrAppend(&convergence->message, ", and ", kMaxFruitlessRestarts,
                      " restarts in a row found nothing better");
    }
    return convergence;
  }

  Distribution Describe() const override {
    Distribution distribution = inner().Describe();
    distribution.restarts = restart_;
    distribution.updates += ended_updates_;
    distribution.results_used += ended_results_used_;
    return distribution;
  }

  void Transfer(Archive& archive) override {
    archive(restart_, run_is_new_, progress_, budget_, proposals_, last_ticket_, ended_proposals_,
            last_ended_ticket_, ended_updates_, ended_results_used_, judge_);
    if (restart_ < 0) return archive.Reject();
    if (archive.restoring()) MakeRun();
    archive(inner());
  }

 private:
  bool JudgeHasEndedRun() const { return end_ == RunEnd::kJudged && judge_.Verdict(); }

  std::optional<Convergence> RunConvergence() const {
    return JudgeHasEndedRun() ? judge_.Verdict() : inner().Converged();
  }

  bool MayRestart() const {
    // If a run has converged before it proposed or imported anything, so would the next.
    if (run_is_new_) return false;
    if (limit_) return restart_ < *limit_;
    return budget_ || progress_.FruitlessRuns() < kMaxFruitlessRestarts;
  }

  bool RestartIfDue() {
    if (!RunConvergence() || !MayRestart()) return false;
    const Distribution ended = Describe();
    ended_updates_ = ended.updates;
    ended_results_used_ = ended.results_used;
    ended_proposals_ = proposals_;
    last_ended_ticket_ = last_ticket_;
    progress_.EndRun();
    judge_ = {};
    ++restart_;
    run_is_new_ = true;
    MakeRun();
    return true;
  }

  void MakeRun() {
    ReplaceInner(make_run_(restart_, CombineHash(seed_, restart_)));
    PassOnBudget();
  }

  void PassOnBudget() {
    if (!budget_) return inner().SetBudget(std::nullopt);
    inner().SetBudget(std::max(*budget_, ended_proposals_) - ended_proposals_);
  }

  const RunFactory make_run_;
  const uint64_t seed_;
  const std::optional<int64_t> limit_;
  const RunEnd end_;

  int restart_ = 0;
  bool run_is_new_ = true;
  Progress progress_;
  RunJudge judge_;
  std::optional<int64_t> budget_;
  int64_t proposals_ = 0;
  Ticket last_ticket_ = kNoTicket;

  // Totals over the runs that have ended, and the last ticket that they were given.
  int64_t ended_proposals_ = 0;
  Ticket last_ended_ticket_ = kNoTicket;
  int64_t ended_updates_ = 0;
  int64_t ended_results_used_ = 0;
};

}  // namespace

std::unique_ptr<Optimizer> WithRestarts(RunFactory make_run, uint64_t seed, OptionReader& options,
                                        RunEnd end) {
  return std::make_unique<Restarts>(std::move(make_run), seed,
                                    options.WholeNumber("restarts", 0, kMaxRestarts), end);
}

}  // namespace natgrad
