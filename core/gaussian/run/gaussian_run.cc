#include "core/gaussian/run/gaussian_run.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/gaussian/encoding/encoding.h"
#include "core/gaussian/encoding/imports.h"
#include "core/gaussian/run/stall_detector.h"

namespace natgrad {
namespace {

// As a share of the first standard deviations.
constexpr double kConvergedDeviation = 1e-12;

// Beyond these the arithmetic would soon overflow or underflow.
constexpr double kLeastScale = 1e-100;
constexpr double kGreatestScale = 1e100;

class GaussianRun final : public Optimizer {
 public:
  GaussianRun(const Space& space, RunSettings settings, uint64_t seed)
      : settings_(std::move(settings)),
        random_(seed),
        encoding_(space),
        imports_(settings_.population, settings_.step_size),
        stall_(encoding_.parameter_count()) {
    const Eigen::VectorXd& start = encoding_.start();
    strategy_ = settings_.make_strategy(
        settings_.random_start ? encoding_.Encode(space.Sample(random_), start) : start,
        settings_.step_size);
    encoding_.Confine(*strategy_);
  }

  std::optional<Point> Propose(Ticket ticket) override {
    if (convergence_) return std::nullopt;
    Sample sample = strategy_->Draw(random_, Population());
    Point point = encoding_.Decode(sample.position(), random_);
    flights_.emplace(ticket, Flight{std::move(sample), updates_, moves_});
    most_in_flight_ = std::max<int>(most_in_flight_, flights_.size());
    return point;
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    auto landed = flights_.extract(ticket);
    if (convergence_) return;
    if (landed.empty()) {
      if (imports_.Add(point, outcome)) MoveIfImportsLead();
      return;
    }
    Flight& flight = landed.mapped();
    if (updates_ - flight.updates > kMaxStaleness) return;
    generation_.push_back({std::move(flight.sample), outcome, /*injected=*/flight.moves != moves_,
                           encoding_.OptionsIn(point)});
    if (generation_.size() >= Population()) Update();
  }

  void Withdraw(Ticket ticket) override { most_in_flight_ -= flights_.erase(ticket); }
  int GenerationSize() const override { return settings_.population; }
  std::optional<Convergence> Converged() const override { return convergence_; }

  Distribution Describe() const override {
    Distribution distribution = encoding_.Describe(*strategy_);
    distribution.algorithm = settings_.algorithm;
    distribution.updates = updates_;
    distribution.results_used = results_used_;
    distribution.population = Population();
    return distribution;
  }

  void Transfer(Archive& archive) override {
    bool converged = convergence_.has_value();
    archive(random_, *strategy_, encoding_, imports_, stall_, converged, flights_, most_in_flight_,
            generation_, updates_, moves_, results_used_);
    if (!converged) return;
    if (archive.restoring()) convergence_.emplace();
    archive(convergence_->message);
  }

 private:
  struct Flight {
    void Transfer(Archive& archive) { archive(sample, updates, moves); }

    Sample sample;
    // The counts when it was drawn.
    int64_t updates = 0;
    int64_t moves = 0;
  };

  // With fewer results in an update than points in flight, most results would be several updates
  // late, and the search would diverge.
  int Population() const { return std::max(settings_.population, most_in_flight_); }

  void Update() {
    results_used_ += std::ssize(generation_);
    Rank(generation_);
    results_used_ += imports_.Enlist(generation_, encoding_, *strategy_);
    encoding_.Update(generation_, *strategy_);
    convergence_ = stall_.Record(generation_);
    if (!convergence_) convergence_ = CheckShape();
    if (!convergence_) encoding_.Confine(*strategy_);
    generation_.clear();
    most_in_flight_ = flights_.size();
    ++updates_;
    ++moves_;
  }

  std::optional<Convergence> CheckShape() const {
    const Eigen::VectorXd deviations = strategy_->Deviations();
    if (encoding_.ContinuousBelow(deviations, kConvergedDeviation * settings_.step_size)) {
      return Convergence{.message = "the distribution has shrunk to a point"};
    }
    const auto [least, greatest] =
        std::minmax({strategy_->step_size(), deviations.minCoeff(), deviations.maxCoeff()});
    if (strategy_->singular() || !(least > kLeastScale && greatest < kGreatestScale)) {
      return Convergence{.message = "the distribution has reached the limits of floating point"};
    }
    return std::nullopt;
  }

  void MoveIfImportsLead() {
    Outcome best = stall_.best();
    for (const ScoredSample& scored : generation_)
      best = std::min(best, scored.outcome, RanksBefore);
    if (!imports_.LeadElsewhere(best, stall_.generations() > 0, encoding_, *strategy_)) return;
    strategy_ = imports_.StartAtBest(settings_.make_strategy, encoding_);
    encoding_.Confine(*strategy_);
    stall_.Reset();
    for (ScoredSample& scored : generation_) scored.injected = true;
    ++moves_;
  }

  const RunSettings settings_;
  Random random_;
  Encoding encoding_;
  std::unique_ptr<Strategy> strategy_;
  Imports imports_;
  StallDetector stall_;
  std::optional<Convergence> convergence_;

  absl::flat_hash_map<Ticket, Flight> flights_;
  int most_in_flight_ = 0;  // Since the last update, less those withdrawn.
  std::vector<ScoredSample> generation_;

  int64_t updates_ = 0;
  int64_t moves_ = 0;  // Changes of the distribution, by updates or imports.
  int64_t results_used_ = 0;
};

}  // namespace

std::unique_ptr<Optimizer> MakeGaussianRun(const Problem& problem, RunSettings settings,
                                           uint64_t seed) {
  return std::make_unique<GaussianRun>(problem.space, std::move(settings), seed);
}

}  // namespace natgrad
