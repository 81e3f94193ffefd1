#include "core/pareto/search/front_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/pareto/search/front_progress.h"
#include "core/pareto/search/gain_bandit.h"
#include "core/pareto/search/kernel_placer.h"
#include "core/support/stable_hash.h"

namespace natgrad::como {
namespace {

// Under noise a kernel's values never agree, so it ends after this share of all evaluations, or
// this many populations if that is more. Neither is tuned.
constexpr double kNoisyLifeShare = 0.1;
constexpr int kLeastNoisyLifePopulations = 30;

// These are heuristics, most of which were tuned on instance 1 of bbob-biobj at d = 5.
//
// KernelShares::exploring where there is no evidence for several basins.
constexpr double kLeastExploringShare = 0.05;
// A kernel that ends this far from the front as it was, on either side, is evidence for several
// basins. Each restart replaces this share of the evidence.
constexpr double kSurprisingDistance = 0.01;
constexpr double kEvidenceRate = 0.4;
// A kernel's tolerance is this over the number of evaluations, since N points cover a front to
// about 1 / N at best.
constexpr double kToleranceEvaluations = 4;
// A hop or a restart that has not passed the front ends at this tolerance already.
constexpr double kExploringTolerance = 0.003;
// With so many evaluations left for each dimension, a first end keeps its full step size instead of
// narrowing to the known results. It can then see past the basin that those lie in.
constexpr int kWideEvaluations = 300;

bool Explores(Role role) { return role == Role::kHop || role == Role::kRestart; }

class FrontSearch final : public Optimizer {
 public:
  FrontSearch(const Problem& problem, FrontSearchPlan plan)
      : plan_(std::move(plan)),
        space_(problem.space),
        noisy_(problem.noisy),
        dimension_(std::max(space_.dimension(), 1)),
        random_(problem.seed),
        archive_(problem.thresholds),
        placer_(dimension_, plan_.population, plan_.step_size,
                CombineHash(problem.seed, StableHash("kernels"))),
        slots_(archive_.objectives() + 3),
        bandit_(slots_.size() + plan_.variations.size()),
        progress_(dimension_, noisy_) {
    slots_.end()[-3].role = Role::kRefine;
    slots_.end()[-2].role = Role::kHop;
    slots_.end()[-1].role = Role::kRestart;
  }

  std::optional<Point> Propose(Ticket ticket) override {
    if (Converged()) return std::nullopt;
    ++proposals_;
    // The first ends start late, so that they know all results that were imported before.
    for (int k = 0; k < archive_.objectives() && proposals_ == 1; ++k) Launch(k);
    const int source = ChooseSource();
    if (source >= std::ssize(slots_)) {
      flights_[ticket] = {source};
      const Parents parents = archive_.ChooseParents(random_);
      return plan_.variations[source - slots_.size()](archive_, parents, random_);
    }
    Slot& slot = slots_[source];
    if (!slot.kernel) Launch(source);
    std::optional<Point> point = slot.kernel->Propose(ticket);
    if (point) {
      flights_[ticket] = {source, slot.launches};
      return point;
    }
    Retire(slot);
    flights_[ticket] = {source};
    return space_.Sample(random_);
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    const auto flight = flights_.extract(ticket);
    if (!flight) return;
    Slot* const slot = SlotOf(flight.mapped());
    if (slot != nullptr) slot->kernel->Observe(ticket, point, outcome);
    const double gain = Record(point, outcome);
    bandit_.Record(flight.mapped().source, gain);
    progress_.Observe(outcome, archive_);
    if (slot != nullptr && HasDoneItsWork(*slot)) Retire(*slot);
  }

  void Import(const Point& point, const Outcome& outcome) override { Record(point, outcome); }

  void Withdraw(Ticket ticket) override {
    const auto flight = flights_.extract(ticket);
    if (!flight) return;
    if (Slot* const slot = SlotOf(flight.mapped())) slot->kernel->Withdraw(ticket);
  }

  void SetBudget(std::optional<int64_t> budget) override { budget_ = budget; }

  int GenerationSize() const override { return archive_.objectives() * plan_.population; }

  std::optional<Convergence> Converged() const override {
    if (budget_ || !progress_.stalled()) return std::nullopt;
    return Convergence{.message = archive_.size() > 0
                                      ? "the front has stopped improving"
                                      : "the results come no closer to meeting the constraints"};
  }

  // Of the kernels, this shows the one that refines the front, or else any other. If there is none,
  // it shows the next.
  Distribution Describe() const override {
    std::optional<Distribution> shown;
    int64_t updates = retired_updates_;
    for (const Slot& slot : slots_) {
      if (!slot.kernel) continue;
      Distribution distribution = slot.kernel->Describe();
      updates += distribution.updates;
      if (!shown || slot.role == Role::kRefine) shown = std::move(distribution);
    }
    if (!shown) {
      KernelPlacer placer = placer_;
      shown = NewKernel(archive_.size() > 1 ? archive_.objectives() : 0, placer).Describe();
    }
    shown->algorithm = plan_.algorithm;
    shown->updates = updates;
    shown->results_used = results_;
    shown->restarts = placer_.restarts();
    return *std::move(shown);
  }

  void Transfer(Archive& archive) override {
    archive(random_, archive_, placer_, bandit_, progress_, flights_, budget_, proposals_, results_,
            retired_updates_, ruggedness_);
    for (const auto& [ticket, flight] : flights_) {
      const int sources = slots_.size() + (flight.launch == 0 ? plan_.variations.size() : 0);
      if (flight.source < 0 || flight.source >= sources) return archive.Reject();
    }
    for (Slot& slot : slots_) {
      bool running = slot.kernel.has_value();
      archive(slot.launches, running);
      if (running && archive.restoring()) slot.kernel.emplace();
      if (running) slot.kernel->Transfer(archive, plan_.make_kernel);
    }
  }

 private:
  // The place for one kernel at a time. That of a first end is used only once.
  struct Slot {
    Role role = Role::kFirstEnd;
    std::optional<FrontKernel> kernel;
    int64_t launches = 0;
  };

  // A point in flight. The sources are the slots, and then the variations.
  struct Flight {
    void Transfer(Archive& archive) { archive(source, launch); }

    int source = 0;
    int64_t launch = 0;  // Slot::launches when a kernel drew the point, and otherwise 0.
  };

  // Null unless the kernel that drew the point is still running.
  Slot* SlotOf(const Flight& flight) {
    if (flight.launch == 0) return nullptr;
    Slot& slot = slots_[flight.source];
    return slot.kernel && slot.launches == flight.launch ? &slot : nullptr;
  }

  // The evaluations of the whole search, as far as they are known.
  int64_t TotalEvaluations() const {
    return std::max({results_, budget_.value_or(2 * results_), int64_t{1}});
  }

  bool FirstEndsAreRunning() const {
    return std::ranges::any_of(
        slots_, [](const Slot& slot) { return slot.role == Role::kFirstEnd && slot.kernel; });
  }

  // The slot's sure share of the proposals. Zero if it has no work now.
  double ShareOf(const Slot& slot) const {
    if (slot.role == Role::kFirstEnd) {
      return slot.kernel ? plan_.shares.first_ends / archive_.objectives() : 0;
    }
    if (slot.role == Role::kRefine) {
      return archive_.size() > 1 && results_ >= GenerationSize() ? plan_.shares.refine : 0;
    }
    if (FirstEndsAreRunning()) return 0;
    return std::lerp(kLeastExploringShare, plan_.shares.exploring, ruggedness_) / 2;
  }

  int ChooseSource() {
    std::vector<double> shares(slots_.size());
    std::ranges::transform(slots_, shares.begin(),
                           [this](const Slot& slot) { return ShareOf(slot); });
    double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    if (budget_) {
      const double left = 1 - 1.0 * proposals_ / std::max(*budget_, proposals_);
      total *= std::min(1.0, left / plan_.shares.fading);
    }
    if (archive_.size() < 2 || random_.Uniform() < total) return DrawByWeight(shares, random_);
    std::vector<double> weights = bandit_.Weights();
    for (size_t i = 0; i < shares.size(); ++i) {
      if (shares[i] == 0) weights[i] = 0;
    }
    return DrawByWeight(weights, random_);
  }

  FrontKernel NewKernel(int slot, KernelPlacer& placer) const {
    const Role role = slots_[slot].role;
    const int64_t horizon = budget_ ? *budget_ - proposals_ : results_;
    auto [aim, start] = role == Role::kFirstEnd ? placer.FirstEnd(slot, archive_)
                                                : placer.Next(role, archive_, horizon);
    FrontKernel kernel(plan_.make_kernel, std::move(start), std::move(aim), archive_);
    const bool starts_wide = role == Role::kFirstEnd && horizon > kWideEvaluations * dimension_;
    if (!Explores(role) && !starts_wide) kernel.StartFrom(archive_);
    return kernel;
  }

  void Launch(int slot) {
    slots_[slot].kernel = NewKernel(slot, placer_);
    ++slots_[slot].launches;
  }

  bool HasDoneItsWork(Slot& slot) const {
    FrontKernel& kernel = *slot.kernel;
    const double tolerance = kToleranceEvaluations / TotalEvaluations();
    const double noisy_life = std::max(kNoisyLifeShare * TotalEvaluations(),
                                       1.0 * kLeastNoisyLifePopulations * plan_.population);
    return kernel.Review(archive_, tolerance, Explores(slot.role) ? kExploringTolerance : 0) ||
           (noisy_ && kernel.results() > noisy_life);
  }

  void Retire(Slot& slot) {
    // A hop that falls back into its own basin says nothing.
    const bool surprises = slot.kernel->DistanceFromOldFront(archive_) > kSurprisingDistance;
    if (slot.role == Role::kRestart || (slot.role == Role::kHop && surprises)) {
      ruggedness_ = std::lerp(ruggedness_, surprises ? 1.0 : 0.0, kEvidenceRate);
    }
    retired_updates_ += slot.kernel->Describe().updates;
    slot.kernel.reset();
  }

  // Returns the result's gain.
  double Record(const Point& point, const Outcome& outcome) {
    ++results_;
    // Kernels that explore stay independent, and under noise the best result is the luckiest.
    for (Slot& slot : slots_) {
      if (!Explores(slot.role) && slot.kernel && !noisy_) slot.kernel->Offer(point, outcome);
    }
    return archive_.Add(point, outcome);
  }

  const FrontSearchPlan plan_;
  const Space space_;
  const bool noisy_;
  const int dimension_;

  Random random_;
  FrontArchive archive_;
  KernelPlacer placer_;
  std::vector<Slot> slots_;  // One for the first end of each objective, and for each other role.
  GainBandit bandit_;
  FrontProgress progress_;
  absl::flat_hash_map<Ticket, Flight> flights_;
  std::optional<int64_t> budget_;
  int64_t proposals_ = 0;
  int64_t results_ = 0;  // Including imported ones.
  int64_t retired_updates_ = 0;
  double ruggedness_ = 0.5;  // The evidence for several basins, from 0 to 1.
};

}  // namespace

Problem KernelProblem(Problem problem) {
  problem.thresholds.clear();
  return problem;
}

std::unique_ptr<Optimizer> MakeFrontSearch(const Problem& problem, FrontSearchPlan plan) {
  return std::make_unique<FrontSearch>(problem, std::move(plan));
}

}  // namespace natgrad::como
