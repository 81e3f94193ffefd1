#include "core/gaussian/cma_run.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

// As shares of the first standard deviations.
constexpr double kConvergedDeviation = 1e-12;
constexpr double kMinDeviationAfterImport = 1e-3;

// Beyond these the arithmetic would soon overflow or underflow.
constexpr double kLeastScale = 1e-100;
constexpr double kGreatestScale = 1e100;

}  // namespace

CmaRun::CmaRun(const Space& space, const CmaSettings& settings, uint64_t seed)
    : coordinates_(space),
      settings_(settings),
      random_(seed),
      gaussian_(coordinates_.start(), settings.step_size),
      update_(coordinates_.dimension(), settings.active),
      choices_(space, EscapeProbability(space)),
      stall_(coordinates_.dimension() + ChoiceProbabilities::OptionCount(space)) {
  if (settings.random_start) {
    gaussian_.set_mean(coordinates_.ToPosition(space.Sample(random_), gaussian_.mean()));
  }
  Confine();
}

std::optional<Point> CmaRun::Propose(Ticket ticket) {
  if (convergence_) return std::nullopt;
  Sample sample = gaussian_.Draw(random_, Population());
  Point point = coordinates_.ToPoint(sample.position());
  choices_.Draw(random_, point);
  flights_.emplace(ticket, Flight{std::move(sample), updates_, moves_});
  most_in_flight_ = std::max<int>(most_in_flight_, flights_.size());
  return point;
}

void CmaRun::Observe(Ticket ticket, const Point& point, const Outcome& outcome) {
  auto landed = flights_.extract(ticket);
  if (convergence_) return;
  if (landed.empty()) return ObserveImport(point, outcome);
  Flight& flight = landed.mapped();
  if (updates_ - flight.updates > kMaxStaleness) return;
  generation_.push_back({std::move(flight.sample), outcome, /*injected=*/flight.moves != moves_,
                         choices_.OptionsIn(point)});
  if (generation_.size() >= Population()) Update();
}

void CmaRun::Withdraw(Ticket ticket) { most_in_flight_ -= flights_.erase(ticket); }

// With fewer results in an update than points in flight, most results would be several updates
// late, and the search would diverge.
int CmaRun::Population() const { return std::max(settings_.population, most_in_flight_); }

void CmaRun::Update() {
  results_used_ += std::ssize(generation_) + std::exchange(imports_, 0);
  Rank(generation_);
  EnlistImports();
  update_.Apply(generation_, gaussian_);
  if (IsFlat(generation_)) {
    choices_.Widen();
  } else {
    choices_.Update(generation_, update_.mean_weights());
  }
  convergence_ = stall_.Record(generation_);
  if (!convergence_) convergence_ = CheckShape();
  if (!convergence_) Confine();
  generation_.clear();
  most_in_flight_ = flights_.size();
  ++updates_;
  ++moves_;
}

void CmaRun::Confine() {
  Eigen::VectorXd mean = gaussian_.mean();
  Eigen::VectorXd deviations = gaussian_.Deviations();
  coordinates_.Confine(mean, deviations);
  gaussian_.set_mean(mean);
  gaussian_.SetDeviations(deviations);
}

std::optional<Convergence> CmaRun::CheckShape() const {
  const Eigen::VectorXd deviations = gaussian_.Deviations();
  if (coordinates_.ContinuousBelow(deviations, kConvergedDeviation * settings_.step_size)) {
    return Convergence{.message = "the distribution has shrunk to a point"};
  }
  const auto [least, greatest] =
      std::minmax({gaussian_.step_size(), deviations.minCoeff(), deviations.maxCoeff()});
  if (gaussian_.singular() || !(least > kLeastScale && greatest < kGreatestScale)) {
    return Convergence{.message = "the distribution has reached the limits of floating point"};
  }
  return std::nullopt;
}

// Imports come in any number and order and from anywhere, so they make no generations of their
// own: a long list of poor ones would drag the search about. Only the best are kept.
void CmaRun::ObserveImport(const Point& point, const Outcome& outcome) {
  ++imports_;
  const int kept = settings_.population / 2;
  const auto place =
      std::ranges::upper_bound(best_imports_, outcome, RanksBefore, &Import::outcome);
  const bool among_best = !outcome.failed && place - best_imports_.begin() < kept;
  if (among_best) {
    best_imports_.insert(place, {point, outcome});
    if (best_imports_.size() > kept) best_imports_.pop_back();
  }
  const bool news =
      imports_ == settings_.population || (imports_ > settings_.population && among_best);
  if (news && ImportsLeadElsewhere()) MoveToImports();
}

Sample CmaRun::SampleAt(const Point& point) const {
  Sample sample(gaussian_.dimension());
  sample.position() = coordinates_.ToPosition(point, gaussian_.mean());
  return sample;
}

// The standard deviation at which samples around the best import reach the next best ones.
double CmaRun::ImportSpread() const {
  const Sample best = SampleAt(best_imports_.front().point);
  const Eigen::VectorXd center = best.position();
  double spread = best_imports_.size() == 1 ? settings_.step_size : 0;
  for (const Import& import : best_imports_) {
    const double distance = (coordinates_.ToPosition(import.point, center) - center).norm();
    spread = std::max(spread, distance / std::sqrt(gaussian_.dimension()));
  }
  return std::clamp(spread, kMinDeviationAfterImport * settings_.step_size, settings_.step_size);
}

// Whether the best import beats the whole run, and more is to be gained than the run has learned:
// it has not begun, the imports have closed in much further, or they are out of its reach.
bool CmaRun::ImportsLeadElsewhere() const {
  if (best_imports_.empty()) return false;
  const Import& best = best_imports_.front();
  const auto beaten = [&](const Outcome& outcome) { return RanksBefore(best.outcome, outcome); };
  if (!beaten(stall_.best()) || !std::ranges::all_of(generation_, beaten, &ScoredSample::outcome)) {
    return false;
  }
  const int n = gaussian_.dimension();
  Sample sample = SampleAt(best.point);
  return update_.generations() == 0 ||
         4 * ImportSpread() < gaussian_.Deviations().norm() / std::sqrt(n) ||
         gaussian_.Locate(sample, 2 * MaxInjectedLength(n));
}

// Starts afresh at the best import, as wide as the next best ones lie around it.
void CmaRun::MoveToImports() {
  const int n = gaussian_.dimension();
  const Eigen::VectorXd mean =
      coordinates_.ToPosition(best_imports_.front().point, Eigen::VectorXd::Zero(n));
  const double spread = ImportSpread();
  if (update_.generations() > 0) {
    gaussian_ = Gaussian(mean, spread);
    update_ = CmaUpdate(n, settings_.active);
    stall_.Reset();
  }
  gaussian_.set_mean(mean);
  gaussian_.ScaleStepSize(spread / gaussian_.step_size());
  gaussian_.SetDeviations(Eigen::VectorXd::Constant(n, spread));
  Confine();
  choices_.Favour(best_imports_.front().point);
  for (ScoredSample& scored : generation_) scored.injected = true;
  ++moves_;
}

// Imports join the ranked generation if they beat its median. Worse ones would only push the run's
// own bad samples up into the selected half.
void CmaRun::EnlistImports() {
  if (best_imports_.empty()) return;
  const Outcome median = generation_[generation_.size() / 2].outcome;
  for (const Import& import : std::exchange(best_imports_, {})) {
    if (!RanksBefore(import.outcome, median)) break;
    generation_.push_back({SampleAt(import.point), import.outcome, /*injected=*/true,
                           choices_.OptionsIn(import.point)});
  }
  Rank(generation_);
}

Distribution CmaRun::Describe() const {
  Distribution distribution{.algorithm = "cma-es",
                            .updates = updates_,
                            .results_used = results_used_,
                            .population = Population(),
                            .center = coordinates_.ToPoint(gaussian_.mean()),
                            .marginals = choices_.marginals()};
  choices_.SetMostLikely(*distribution.center);
  if (!coordinates_.variables().empty()) {
    distribution.gaussian = gaussian_.Summarize();
    distribution.gaussian->variables = coordinates_.variables();
  }
  return distribution;
}

void CmaRun::Transfer(Archive& archive) {
  bool converged = convergence_.has_value();
  archive(random_, gaussian_, update_, choices_, stall_, converged, flights_, most_in_flight_,
          generation_, best_imports_, imports_, updates_, moves_, results_used_);
  if (!converged) return;
  if (archive.restoring()) convergence_.emplace();
  archive(convergence_->message);
}

}  // namespace natgrad
