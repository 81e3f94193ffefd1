#include "core/boolean/sngd/sngd.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/archive.h"
#include "core/boolean/sngd/independence_model.h"
#include "core/ranks.h"
#include "core/wrappers/restarts.h"

namespace natgrad {
namespace {

// Bounds the memory of a batch, at one byte for each spin.
constexpr int kMaxBatchSpins = 200'000'000;

// Damps the step of a spin whose rarer value occurs in only a few samples.
constexpr double kRidge = 0.1;

struct Settings {
  int population = 0;
  double step_size = 0;
};

class SngdRun final : public Optimizer {
 public:
  SngdRun(Space space, const Settings& settings, uint64_t seed, bool from_initial)
      : space_(std::move(space)),
        size_(static_cast<int>(space_.free_variables().size())),
        settings_(settings),
        model_(size_, /*margin=*/1.0 / std::max(size_, 4)),
        random_(seed) {
    if (from_initial) LeanTowardInitial();
  }

  std::optional<Point> Propose(Ticket ticket) override {
    if (Stalled()) return std::nullopt;
    in_flight_.insert(ticket);
    return PointOf(space_, model_.Sample(random_));
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    own_results_ += static_cast<int>(in_flight_.erase(ticket));
    samples_.push_back(SpinsOf(space_, point));
    outcomes_.push_back(outcome);
    // Batches grow with the fleet, so that a result is about one update late at most.
    if (std::ssize(samples_) >= std::max<int64_t>(settings_.population, std::ssize(in_flight_))) {
      Update();
    }
  }

  void Withdraw(Ticket ticket) override { in_flight_.erase(ticket); }

  int GenerationSize() const override { return settings_.population; }

  std::optional<Convergence> Converged() const override {
    if (!Stalled()) return std::nullopt;
    return Convergence{.message = absl::StrCat(stalled_updates_, " updates brought no gain")};
  }

  Distribution Describe() const override {
    Distribution distribution{.algorithm = "sngd",
                              .updates = updates_,
                              .results_used = results_used_,
                              .population = settings_.population,
                              .center = PointOf(space_, model_.Mode())};
    for (int i = 0; i < size_; ++i) {
      const double upper = model_.probabilities()[i];
      distribution.marginals.push_back({space_.free_variables()[i], {1 - upper, upper}});
    }
    return distribution;
  }

  void Transfer(Archive& archive) override {
    archive(model_, random_, in_flight_, samples_, outcomes_, own_results_, best_, best_median_,
            stalled_updates_, stalled_results_, updates_, results_used_);
  }

 private:
  // Samples then differ from the first guess in about 2 sqrt(size) places, and a quarter at most.
  void LeanTowardInitial() {
    const SpinVector initial = InitialSpins(space_);
    const double flip_probability = 2 / std::sqrt(std::max(size_, 64));
    model_.Move(std::vector<double>(initial.begin(), initial.end()),
                std::atanh(1 - 2 * flip_probability));
  }

  void Update() {
    const std::vector<double> weights(samples_.size(), 1.0 / static_cast<double>(samples_.size()));
    model_.Move(
        IndependenceModel::NaturalGradient(samples_, CenteredRanks(outcomes_), weights, kRidge),
        -settings_.step_size);
    ++updates_;
    results_used_ += std::ssize(samples_);
    TrackProgress();
    samples_.clear();
    outcomes_.clear();
    own_results_ = 0;
  }

  // The median shows progress that a lucky best would hide. Imported results cannot stall a run.
  void TrackProgress() {
    std::sort(outcomes_.begin(), outcomes_.end(), RanksBefore);
    const Outcome& median = outcomes_[outcomes_.size() / 2];
    if (RanksBefore(outcomes_.front(), best_) || RanksBefore(median, best_median_)) {
      best_ = std::min(best_, outcomes_.front(), RanksBefore);
      best_median_ = std::min(best_median_, median, RanksBefore);
      stalled_updates_ = 0;
      stalled_results_ = 0;
    } else if (own_results_ > 0) {
      ++stalled_updates_;
      stalled_results_ += own_results_;
    }
  }

  // At the margin, one sample in e * size flips a given spin and no other.
  bool Stalled() const { return stalled_updates_ >= 10 && stalled_results_ >= 20 * size_; }

  const Space space_;
  const int size_;
  const Settings settings_;
  IndependenceModel model_;
  Random random_;
  absl::flat_hash_set<Ticket> in_flight_;

  // The batch.
  std::vector<SpinVector> samples_;
  std::vector<Outcome> outcomes_;
  int own_results_ = 0;

  Outcome best_ = Outcome::Failure();
  Outcome best_median_ = Outcome::Failure();
  int64_t stalled_updates_ = 0;
  int64_t stalled_results_ = 0;
  int64_t updates_ = 0;
  int64_t results_used_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeSngd(const Problem& problem, OptionReader& options) {
  const Space& space = problem.space;
  NATGRAD_RETURN_IF_ERROR(Within("algorithm", CheckBoolean(space)));
  const int max_population = std::min(kMaxPopulation, kMaxBatchSpins / space.size());
  const int64_t population = 4 + std::lround(2 * std::sqrt(space.free_variables().size()));
  const Settings settings{
      .population = static_cast<int>(
          options.WholeNumber("population", 2, max_population).value_or(population)),
      .step_size = options.Number("step_size", 1e-6, 1e3).value_or(2)};
  return WithRestarts(
      [space, settings](int restart, uint64_t seed) {
        return std::make_unique<SngdRun>(space, settings, seed, /*from_initial=*/restart == 0);
      },
      problem.seed, options);
}

}  // namespace natgrad
