#include "core/pareto/search/kernel_placer.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad::como {
namespace {

// A new place is the best of so many random ones, and keeps away from so many earlier ones.
constexpr int kCandidatePlaces = 12;
constexpr size_t kRememberedPlaces = 32;
// A memory limit on the population of a restart, times the dimension.
constexpr int kMaxRestartNumbers = 1'000'000;

// These are heuristics, most of which were tuned on instance 1 of bbob-biobj at d = 5.
//
// The share of the kernels that aim at an end.
constexpr double kRefinedEndShare = 0.15;
constexpr double kExploredEndShare = 0.5;
// A niche's width is its distance from the earlier places, and at least this.
constexpr double kLeastWidth = 0.04;
constexpr double kLeastExploredWidth = 0.15;
// First step sizes. The results that a kernel starts from may lower that of kRefine.
constexpr double kRefineStep = 0.3;
constexpr double kLeastHopStep = 0.05;
constexpr double kGreatestHopStep = 0.5;
// The population of a restart is such that the evaluations left are so many generations for each
// dimension, or more.
constexpr double kLeftGenerationsPerDimension = 10;

// The distance between the diagonal lines through two places.
double DistanceAcross(const Values& left, const Values& right) {
  double least = kInfinity;
  double greatest = -kInfinity;
  for (size_t k = 0; k < left.size(); ++k) {
    least = std::min(least, left[k] - right[k]);
    greatest = std::max(greatest, left[k] - right[k]);
  }
  return (greatest - least) / 2;
}

}  // namespace

KernelPlacer::KernelPlacer(int dimension, int population, double step_size, uint64_t seed)
    : dimension_(dimension), population_(population), step_size_(step_size), random_(seed) {}

KernelPlan KernelPlacer::FirstEnd(int objective, const FrontArchive& archive) {
  KernelPlan plan{{.objective = objective},
                  {.step_size = step_size_, .population = population_, .seed = random_.NextWord()}};
  if (archive.size() > 1) {
    plan.start.center = archive.point(Niche(plan.aim, archive).BestMember(archive));
  }
  return plan;
}

KernelPlan KernelPlacer::Next(Role role, const FrontArchive& archive, int64_t horizon) {
  KernelPlan plan{NextAim(role, archive),
                  {.step_size = step_size_, .population = population_, .seed = random_.NextWord()}};
  if (role == Role::kRestart || archive.size() == 0) {
    plan.start.random_center = true;
    plan.start.population = RestartPopulation(horizon);
    ++restarts_;
    return plan;
  }
  plan.start.center = archive.point(Niche(plan.aim, archive).BestMember(archive));
  plan.start.step_size *=
      role == Role::kRefine
          ? kRefineStep
          : kLeastHopStep * std::pow(kGreatestHopStep / kLeastHopStep, random_.Uniform());
  return plan;
}

Aim KernelPlacer::NextAim(Role role, const FrontArchive& archive) {
  const int objective = random_.Below(archive.objectives());
  if (archive.size() < 2) return {.objective = objective};
  const bool first = places_.empty();
  const double end_share = role == Role::kRefine ? kRefinedEndShare : kExploredEndShare;
  if (!first && random_.Uniform() < end_share) return {Aim::Kind::kEnd, objective};

  Aim aim = LeastServedPlace(archive);
  if (role != Role::kRefine) aim.width = std::max(aim.width, kLeastExploredWidth);
  // Thresholds may be out of reach, so half of the kernels go on spreading the front.
  if (archive.has_thresholds() && !archive.focused() && (first || random_.Below(2) == 0)) {
    aim.kind = Aim::Kind::kThresholds;
  }
  return aim;
}

// The ends count as served, so the first place is in the middle.
Aim KernelPlacer::LeastServedPlace(const FrontArchive& archive) {
  std::vector<Values> served(places_.begin(), places_.end());
  for (int k = 0; k < archive.objectives(); ++k) {
    served.emplace_back(archive.objectives(), 1.0)[k] = 0;
  }
  Aim aim{.kind = Aim::Kind::kInterior, .width = -1};
  for (int i = 0; i < kCandidatePlaces; ++i) {
    Values place = archive.RandomPlace(random_);
    // A member that was too steep to stretch the scale lies far outside it.
    for (double& value : place) value = std::clamp(value, 0.0, 1.0);
    double distance = kInfinity;
    for (const Values& other : served) distance = std::min(distance, DistanceAcross(place, other));
    if (distance <= aim.width) continue;
    aim.width = distance;
    aim.place = std::move(place);
  }
  aim.width = std::max(aim.width, kLeastWidth);
  places_.push_back(aim.place);
  if (places_.size() > kRememberedPlaces) places_.pop_front();
  return aim;
}

// Large populations see past many small basins, and many small ones find a basin that no trend
// leads to. So the size is random, up to a bound that doubles with each restart.
int KernelPlacer::RestartPopulation(int64_t horizon) {
  const double greatest =
      std::min({std::ldexp(population_, std::min(restarts_, 20) + 2),
                horizon / (kLeftGenerationsPerDimension * dimension_),
                1.0 * std::min(kMaxRestartNumbers / dimension_, kMaxPopulation)});
  return population_ * std::pow(std::max(greatest / population_, 1.0), random_.Uniform());
}

}  // namespace natgrad::como
