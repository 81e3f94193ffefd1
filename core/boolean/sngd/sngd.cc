#include "core/boolean/sngd/sngd.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/boolean/sngd/descent.h"
#include "core/boolean/spin_coding.h"
#include "core/support/archive.h"
#include "core/support/batcher.h"
#include "core/support/paced_job.h"
#include "core/wrappers/restarts.h"

namespace natgrad {
namespace {

// The work on a step that each result grants, in nanoseconds (paced_job.h). The value is not tuned:
// a greater one finishes steps after fewer results, and may make a tell wait longer.
constexpr double kStepSlice = 5e6;
// A step with at most this many statistics times results is too quick to be worth a thread.
constexpr int64_t kMaxInlineStep = 50'000;

class SngdRun final : public Optimizer {
 public:
  SngdRun(Space space, std::shared_ptr<const SngdSettings> settings, const SpinVector& guess,
          uint64_t seed)
      : space_(std::move(space)),
        settings_(std::move(settings)),
        batcher_(settings_->batches),
        random_(seed) {
    SetState(SngdState::Start(guess));
  }

  std::optional<Point> Propose(Ticket ticket) override {
    if (Converged()) return std::nullopt;
    batcher_.Launch(ticket);
    return PointOf(space_, model_->Sample(state_.pool, random_));
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    if (batcher_.Add(ticket, outcome)) AddToBatch(point, outcome);
    StepIfDue();
  }

  void Import(const Point& point, const Outcome& outcome) override {
    if (batcher_.Import(outcome)) AddToBatch(point, outcome);
    StepIfDue();
  }

  void Withdraw(Ticket ticket) override { batcher_.Withdraw(ticket); }

  int GenerationSize() const override { return settings_->batches.population; }

  std::optional<Convergence> Converged() const override { return batcher_.Converged(); }

  Distribution Describe() const override {
    Distribution distribution = batcher_.Describe("sngd");
    distribution.updates = state_.steps;
    distribution.center = PointOf(space_, state_.mode);
    for (size_t spin = 0; const double mean : model_->Means()) {
      distribution.marginals.push_back(
          {space_.free_variables()[spin++], {(1 - mean) / 2, (1 + mean) / 2}});
    }
    if (state_.gradient.regression.held_out_rank_correlation || state_.gradient.regression.exact) {
      LearnedModel model = state_.gradient.regression;
      model.polynomial = Simplified(std::move(model.polynomial));
      if (!model.polynomial.empty()) distribution.model = std::move(model);
    }
    return distribution;
  }

  void Transfer(Archive& archive) override {
    archive(state_, batcher_, random_, batch_, recent_, granted_work_, step_seed_);
    if (!archive.restoring()) return;
    if (std::ssize(state_.mode) != settings_->size) return archive.Reject();
    model_ = state_.MakeModel(*settings_);
  }

 private:
  void SetState(SngdState state) {
    state_ = std::move(state);
    model_ = state_.MakeModel(*settings_);
  }

  bool EntersBatch(const SpinVector& spins) const {
    return settings_->keeps_repeats || !(batch_.Contains(spins) || recent_.Contains(spins));
  }

  void AddToBatch(const Point& point, const Outcome& outcome) {
    SpinVector spins = SpinsOf(space_, point);
    if (EntersBatch(spins)) batch_.Add(std::move(spins), outcome.ForRanking());
  }

  void StepIfDue() {
    if (!granted_work_ && batcher_.ready()) {
      batcher_.Close();
      // Skip the step if most of the batch were repeats, so that the distribution narrows no
      // further.
      if (2 * batch_.size() >= GenerationSize()) BeginStep();
    }
    if (granted_work_) AdvanceStep();
  }

  void BeginStep() {
    recent_.Append(std::exchange(batch_, {}), settings_->memory);
    step_seed_ = random_.NextWord();
    if (settings_->model == SngdSettings::Model::kIndependence &&
        int64_t{settings_->size} * std::max(settings_->size, recent_.size()) <= kMaxInlineStep) {
      WorkMeter meter;
      SetState(state_.Next(*settings_, recent_, Random(step_seed_), meter));
    } else {
      granted_work_ = 0;
    }
  }

  // Grants the running step more work, and takes its result if that completes it. Until then,
  // proposals come from the previous distribution.
  void AdvanceStep() {
    if (!step_) {
      step_.emplace([settings = settings_, state = state_, recent = recent_,
                     random = Random(step_seed_)](WorkMeter& meter) {
        return state.Next(*settings, recent, random, meter);
      });
    }
    *granted_work_ += kStepSlice;
    std::optional<SngdState> next = step_->Take(*granted_work_);
    if (!next) return;
    step_.reset();
    granted_work_.reset();
    SetState(*std::move(next));
  }

  const Space space_;
  const std::shared_ptr<const SngdSettings> settings_;
  SngdState state_;
  std::unique_ptr<SpinModel> model_;
  Batcher batcher_;
  Random random_;
  RecentResults batch_;
  RecentResults recent_;

  // The work granted to the running step, if there is one. The step's job is not saved: after a
  // restore it begins again from the same input.
  std::optional<double> granted_work_;
  uint64_t step_seed_ = 0;
  std::optional<PacedJob<SngdState>> step_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeSngd(const Problem& problem, OptionReader& options) {
  const Space& space = problem.space;
  NATGRAD_ASSIGN_OR_RETURN(SngdSettings read, SngdSettings::Read(problem, options));
  const auto settings = std::make_shared<const SngdSettings>(std::move(read));
  const auto make_run = [space, settings](int restart, uint64_t seed) {
    const SpinVector guess = restart == 0 ? InitialSpins(space) : SpinVector(settings->size);
    return std::make_unique<SngdRun>(space, settings, guess, seed);
  };
  return WithRestarts(make_run, problem.seed, options);
}

}  // namespace natgrad
