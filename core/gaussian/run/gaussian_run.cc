#include "core/gaussian/run/gaussian_run.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/gaussian/constraints/lagrangian.h"
#include "core/gaussian/encoding/encoding.h"
#include "core/gaussian/encoding/excursions.h"
#include "core/gaussian/encoding/imports.h"
#include "core/gaussian/noise/noise_control.h"
#include "core/gaussian/run/in_flight_counter.h"
#include "core/gaussian/run/stall_detector.h"
#include "core/space/formulas/rules.h"

namespace natgrad {
namespace {

// The run has converged when its continuous deviations fall below this share of the first step
// size. It is the default of TolX in Hansen's tutorial (Appendix B.3).
constexpr double kConvergedDeviation = 1e-12;

// The run ends if the step size or a deviation leaves this range, since its arithmetic would soon
// overflow or underflow.
constexpr double kLeastScale = 1e-100;
constexpr double kGreatestScale = 1e100;

// A memory limit. New samples are packed (sample.h) once those in flight and in the generation have
// this many coordinates in all, which take 12 MB.
constexpr int64_t kMaxFullCoordinates = 500'000;

// The width of an allowed region is estimated from this many samples. A variable that the rules pin
// down still gets this share of the widest one's width. Neither is tuned.
constexpr int kRegionSamples = 12;
constexpr double kLeastWidthShare = 1e-4;

// The share of each choice's probability that moves to its option in RunSettings::start. Not tuned.
constexpr double kStartOptionShare = 0.7;

class GaussianRun final : public Optimizer {
 public:
  GaussianRun(const Problem& problem, RunSettings settings, uint64_t seed)
      : settings_(std::move(settings)),
        random_(seed),
        encoding_(problem.space, problem.noisy),
        imports_(encoding_.dimension(), settings_.population, settings_.step_size, problem.noisy),
        excursions_(problem.space, problem.noisy),
        stall_(encoding_.parameter_count()) {
    if (problem.space.rules().empty() || !problem.allowed) {
      strategy_ = settings_.make_strategy(FirstMean(problem.space), settings_.step_size);
    } else {
      StartWithinRules(problem.space, *problem.allowed);
    }
    if (settings_.start) encoding_.Favour(*settings_.start, kStartOptionShare);
    encoding_.Confine(*strategy_);
    if (problem.noisy) noise_.emplace(settings_.population, encoding_.dimension());
  }

  std::optional<Point> Propose(Ticket ticket) override {
    MoveToImportsIfBetter();
    if (!convergence_ && generation_.size() >= Population()) Update();
    if (convergence_) return std::nullopt;
    if (std::optional<Point> change = excursions_.ProposeSweepPoint(ticket)) return change;
    const bool probe = lagrangian_.has_probe();
    Sample sample = probe ? lagrangian_.TakeProbe(ticket) : strategy_->Draw(random_, Population());
    const int64_t held = std::ssize(flights_) + std::ssize(generation_);
    if (!probe && held * encoding_.dimension() > kMaxFullCoordinates) strategy_->Pack(sample);
    Point point = encoding_.Decode(sample.position(), random_);
    flights_.emplace(ticket, Flight{std::move(sample), updates_, replacements_, probe});
    in_flight_counter_.NoteProposal();
    ++proposals_;
    return point;
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    auto landed = flights_.extract(ticket);
    if (convergence_) return;
    if (excursions_.EndSweepTicket(ticket)) {
      ++results_used_;
      return ReplaceStrategy(
          excursions_.ObserveSweepPoint(point, outcome, settings_.make_strategy, encoding_));
    }
    if (landed.empty()) return;
    MoveToImportsIfBetter();
    Flight& flight = landed.mapped();
    if (flight.probe) lagrangian_.ObserveProbe(ticket, outcome);
    const int64_t age = updates_ - flight.updates;
    if (age > kMaxStaleness) return;
    in_flight_counter_.NoteResult(age);
    if (!encoding_.Allows(point)) return;
    excursions_.Observe(point, outcome, encoding_);
    // A probe was not drawn at all, and a sample from before the strategy was replaced was drawn
    // from an unrelated distribution.
    const bool injected = flight.probe || flight.replacements != replacements_ ||
                          (age > 0 && !settings_.late_counts_as_fresh);
    if (age > 0 && !injected) {
      strategy_->Locate(flight.sample, MaxInjectedLength(encoding_.dimension()));
    }
    generation_.push_back({std::move(flight.sample), outcome.ValueAndConstraints(), injected,
                           encoding_.OptionsIn(point)});
    if (generation_.size() >= in_flight_counter_.ResultsToAwait(GenerationSize())) Update();
  }

  void Import(const Point& point, const Outcome& outcome) override {
    if (!convergence_) imports_.Add(point, outcome.ValueAndConstraints());
  }

  void Withdraw(Ticket ticket) override {
    excursions_.EndSweepTicket(ticket);
    const auto withdrawn = flights_.extract(ticket);
    if (withdrawn.empty()) return;
    lagrangian_.ObserveProbe(ticket, Outcome::Failure());
    const int64_t age = updates_ - withdrawn.mapped().updates;
    if (age <= kMaxStaleness) in_flight_counter_.Withdraw(age);
  }

  void SetBudget(std::optional<int64_t> budget) override { budget_ = budget; }

  int GenerationSize() const override {
    return noise_ ? noise_->population() : settings_.population;
  }

  std::optional<Convergence> Converged() const override { return convergence_; }

  Distribution Describe() const override {
    Distribution distribution =
        ShouldMoveToImports() ? DescribeAtImports() : encoding_.Describe(*strategy_);
    distribution.algorithm = settings_.algorithm;
    distribution.updates = updates_;
    distribution.results_used = results_used_;
    distribution.population = Population();
    if (noise_ && distribution.gaussian) UseNoiseResistantCenter(distribution);
    return distribution;
  }

  void Transfer(Archive& archive) override {
    bool converged = convergence_.has_value();
    archive(random_, *strategy_, encoding_, imports_, excursions_, stall_, converged, flights_,
            in_flight_counter_, generation_, updates_, replacements_, results_used_, lagrangian_,
            budget_, proposals_);
    if (noise_) archive(*noise_);
    if (!converged) return;
    if (archive.restoring()) convergence_.emplace();
    archive(convergence_->message);
  }

 private:
  // A sample that was proposed and has no result yet.
  struct Flight {
    void Transfer(Archive& archive) { archive(sample, updates, replacements, probe); }

    Sample sample;
    // The values of `updates_` and `replacements_` when the sample was drawn.
    int64_t updates = 0;
    int64_t replacements = 0;
    bool probe = false;  // Whether it is the Lagrangian's probe.
  };

  Eigen::VectorXd FirstMean(const Space& space) {
    const Eigen::VectorXd& middle = encoding_.start();
    if (settings_.start) return encoding_.Encode(*settings_.start, middle);
    return settings_.random_start ? encoding_.Encode(space.Sample(random_), middle) : middle;
  }

  // Starts at an allowed point, and no wider than the allowed region, which may be tiny.
  void StartWithinRules(const Space& space, const AllowedPoints& allowed) {
    Point start = settings_.random_start ? allowed.Sample(random_) : allowed.center();
    for (int i = 0; i < space.size() && !settings_.random_start; ++i) {
      start[i] = space.variable(i).initial().value_or(start[i]);
    }
    const Eigen::VectorXd mean =
        encoding_.Encode(settings_.start.value_or(start), encoding_.start());
    Eigen::VectorXd squares = Eigen::VectorXd::Zero(mean.size());
    for (int i = 0; i < kRegionSamples; ++i) {
      squares += (encoding_.Encode(allowed.Sample(random_), mean) - mean).cwiseAbs2();
    }
    const Eigen::VectorXd widths = (squares / kRegionSamples).cwiseSqrt().cwiseMin(1);
    const double widest = widths.maxCoeff() > 0 ? widths.maxCoeff() : 1;
    strategy_ = settings_.make_strategy(mean, settings_.step_size);
    strategy_->SetDeviations(settings_.step_size * widths.cwiseMax(kLeastWidthShare * widest));
  }

  int Population() const { return in_flight_counter_.Population(GenerationSize()); }

  // Under noise the center is the point that gets repeated and recommended, and the mean is a poor
  // one: it wanders, and may lie on a constraint. So the center becomes the last feasible probe, or
  // else the averaged mean. The choices keep their most likely options.
  void UseNoiseResistantCenter(Distribution& distribution) const {
    const std::optional<Eigen::VectorXd>& position =
        lagrangian_.feasible_probe() ? lagrangian_.feasible_probe() : noise_->averaged_mean();
    if (!position) return;
    Random unused(0);
    Point point = encoding_.Decode(*position, unused);
    for (const Marginal& choice : distribution.marginals) {
      point[choice.variable] = (*distribution.center)[choice.variable];
    }
    distribution.center = std::move(point);
  }

  // Updates the distribution with the gathered generation, and decides whether the run ends.
  void Update() {
    results_used_ += std::ssize(generation_);
    Rank(generation_);
    results_used_ += imports_.JoinGeneration(generation_, encoding_, *strategy_);
    encoding_.UpdateElite(generation_.front());
    convergence_ = stall_.Record(generation_);
    if (noise_) noise_->Record(generation_);
    // After this line the values may be augmented Lagrangians, which are comparable only within
    // this generation.
    if (!generation_.front().outcome.constraints.empty()) lagrangian_.Rerank(generation_);
    encoding_.Update(generation_, *strategy_);
    ReplaceStrategy(imports_.ShrinkTowardsAnchor(settings_.make_strategy, encoding_, *strategy_));
    if (noise_) noise_->Adapt(*strategy_);
    if (!convergence_ && noise_) convergence_ = noise_->Converged(proposals_, budget_);
    if (!convergence_) convergence_ = CheckDistribution();
    if (!convergence_) convergence_ = excursions_.Settled(generation_, encoding_, *strategy_);
    // A converged run goes on if there is an excursion to make: ReplaceStrategy then clears
    // `convergence_`.
    if (convergence_)
      ReplaceStrategy(excursions_.StartNextExcursion(settings_.make_strategy, random_, encoding_));
    if (convergence_) excursions_.ReturnToBest(encoding_, *strategy_);
    if (!convergence_) encoding_.Confine(*strategy_);
    generation_.clear();
    in_flight_counter_.NoteUpdate();
    ++updates_;
  }

  std::optional<Convergence> CheckDistribution() const {
    const Eigen::VectorXd deviations = strategy_->Deviations();
    if (encoding_.ContinuousBelow(*strategy_, kConvergedDeviation * settings_.step_size)) {
      return Convergence{.message = "the distribution has shrunk to a point"};
    }
    const auto [least, greatest] =
        std::minmax({strategy_->step_size(), deviations.minCoeff(), deviations.maxCoeff()});
    if (strategy_->singular() || !(least > kLeastScale && greatest < kGreatestScale)) {
      return Convergence{.message = "the distribution has reached the limits of floating point"};
    }
    return std::nullopt;
  }

  // Continues the run with `strategy` in place of the current one. Does nothing if it is null.
  void ReplaceStrategy(std::unique_ptr<Strategy> strategy) {
    if (!strategy) return;
    strategy_ = std::move(strategy);
    encoding_.Confine(*strategy_);
    convergence_.reset();
    stall_.Reset();
    lagrangian_ = Lagrangian();
    for (ScoredSample& scored : generation_) scored.injected = true;
    ++replacements_;
  }

  bool ShouldMoveToImports() const {
    if (!imports_.needs_review() || convergence_) return false;
    Outcome best = std::min(stall_.best(), excursions_.best(), RanksBefore);
    for (const ScoredSample& scored : generation_)
      best = std::min(best, scored.outcome, RanksBefore);
    return imports_.ShouldMoveRun(best, stall_.generations() > 0, encoding_, *strategy_);
  }

  // Describes the distribution that the run will have after its pending move to the imports.
  Distribution DescribeAtImports() const {
    Encoding encoding = encoding_;
    const std::unique_ptr<Strategy> strategy =
        imports_.StartAtBest(settings_.make_strategy, encoding);
    encoding.Confine(*strategy);
    return encoding.Describe(*strategy);
  }

  // Called from Propose and Observe but not from Import, so that a long list of imports is judged
  // once and as a whole.
  void MoveToImportsIfBetter() {
    if (!ShouldMoveToImports()) return imports_.MarkReviewed();
    ReplaceStrategy(imports_.StartAtBest(settings_.make_strategy, encoding_));
    imports_.NoteStart();
  }

  const RunSettings settings_;
  Random random_;
  Encoding encoding_;
  std::unique_ptr<Strategy> strategy_;
  Imports imports_;
  Excursions excursions_;
  StallDetector stall_;
  Lagrangian lagrangian_;
  std::optional<NoiseControl> noise_;
  std::optional<Convergence> convergence_;

  absl::flat_hash_map<Ticket, Flight> flights_;
  InFlightCounter in_flight_counter_;
  std::vector<ScoredSample> generation_;  // The results gathered for the next update.

  std::optional<int64_t> budget_;
  int64_t proposals_ = 0;
  int64_t updates_ = 0;
  // How often the strategy has been replaced.
  int64_t replacements_ = 0;
  int64_t results_used_ = 0;
};

}  // namespace

std::unique_ptr<Optimizer> MakeGaussianRun(const Problem& problem, RunSettings settings,
                                           uint64_t seed) {
  return std::make_unique<GaussianRun>(problem, std::move(settings), seed);
}

}  // namespace natgrad
