#include "core/swarm/pso.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "absl/container/btree_map.h"
#include "core/support/archive.h"
#include "core/swarm/flight_space.h"
#include "core/wrappers/restarts.h"

namespace natgrad {
namespace {

// A run ends when most bests are this close to the swarm's, or when no particle has improved in so
// many sweeps. A sweep is as many results as there are particles.
constexpr double kGatheredDistance = 1e-11;
constexpr int kMaxFruitlessSweeps = 20;

// A particle takes 24 bytes for each coordinate. For a fleet the swarm grows to 48 MB, and the
// option "population" may raise that to 240 MB.
constexpr int kMaxGrownCoordinates = 2'000'000;
constexpr int kMaxSwarmCoordinates = 10'000'000;

// In few dimensions a small swarm is as sure and much faster, and restarts do the exploring.
int DefaultSwarmSize(int dimension) { return std::min(40, 6 + 2 * dimension); }

// The best result that a particle or the swarm has seen. It is empty until one succeeds.
struct Memory {
  bool empty() const { return outcome.failed; }

  bool Improve(const Eigen::VectorXd& tried, const Outcome& result) {
    if (!RanksBefore(result, outcome)) return false;
    position = tried;
    outcome = result.ForRanking();
    return true;
  }

  void Transfer(Archive& archive) { archive(position, outcome); }

  Eigen::VectorXd position;
  Outcome outcome = Outcome::Failure();
};

struct Particle {
  void Transfer(Archive& archive) { archive(motion.position, motion.velocity, best); }

  Motion motion;
  Memory best = {};
};

bool HasBetterMemory(const Particle& left, const Particle& right) {
  return RanksBefore(left.best.outcome, right.best.outcome);
}

class SwarmRun final : public Optimizer {
 public:
  SwarmRun(const Space& space, const SwarmForces& forces, int population, uint64_t seed)
      : space_(space), flight_(space), forces_(forces), population_(population), random_(seed) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (Converged()) return std::nullopt;
    if (resting_.empty() && size() >= std::max(population_, kMaxGrownCoordinates / space_.size())) {
      return ProposeSpare();
    }
    const bool joins = resting_.empty() || size() < population_;
    Particle& particle = flying_[ticket];
    busiest_ = std::max<int>(busiest_, flying_.size());
    if (joins) {
      Point point = space_.Sample(random_);
      particle.motion = flight_.Launch(flight_.PositionOf(point), RandomPosition());
      return point;
    }
    particle = std::move(resting_.front());
    resting_.pop_front();
    return Fly(particle);
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    const Eigen::VectorXd position = flight_.PositionOf(point);
    NoteResult(position, outcome);
    auto flight = flying_.extract(ticket);
    if (!flight) return;  // A spare point has no particle.
    if (flight.mapped().best.Improve(position, outcome)) fruitless_sweeps_ = 0;
    Rest(std::move(flight.mapped()));
    if (!best_.empty() && ++results_in_sweep_ >= std::max(size(), population_)) EndSweep();
  }

  void Import(const Point& point, const Outcome& outcome) override {
    const Eigen::VectorXd position = flight_.PositionOf(point);
    NoteResult(position, outcome);
    Recruit(position, outcome);
  }

  void Withdraw(Ticket ticket) override {
    if (auto flight = flying_.extract(ticket)) Rest(std::move(flight.mapped()));
  }

  int GenerationSize() const override { return population_; }

  std::optional<Convergence> Converged() const override {
    if (gathered_) return Convergence{.message = "the swarm has gathered at one point"};
    if (fruitless_sweeps_ <= kMaxFruitlessSweeps) return std::nullopt;
    return Convergence{.message = "no particle improves any more"};
  }

  Distribution Describe() const override {
    Distribution distribution{.algorithm = "pso",
                              .updates = sweeps_,
                              .results_used = results_,
                              .population = std::max(size(), population_)};
    if (!best_.empty()) distribution.center = flight_.PointAt(best_.position);
    return distribution;
  }

  void Transfer(Archive& archive) override {
    archive(random_, resting_, flying_, best_, results_, sweeps_, results_in_sweep_, busiest_,
            fruitless_sweeps_, gathered_, last_lender_);
  }

 private:
  int size() const { return resting_.size() + flying_.size(); }

  void NoteResult(const Eigen::VectorXd& position, const Outcome& outcome) {
    ++results_;
    if (!best_.Improve(position, outcome)) return;
    fruitless_sweeps_ = 0;
    gathered_ = false;
  }

  Eigen::VectorXd RandomPosition() { return flight_.PositionOf(space_.Sample(random_)); }

  // Another move of one of the particles in flight, which take turns. The particle stays as it is,
  // so the result counts only for the swarm's best.
  Point ProposeSpare() {
    if (best_.empty()) return space_.Sample(random_);
    auto lender = flying_.upper_bound(last_lender_);
    if (lender == flying_.end()) lender = flying_.begin();
    last_lender_ = lender->first;
    Particle copy = lender->second;
    return Fly(copy);
  }

  Point Fly(Particle& particle) {
    // A memory of failure or infeasibility would draw the particle back there.
    const bool trusts_own =
        !particle.best.empty() && particle.best.outcome.feasible() == best_.outcome.feasible();
    flight_.Move(forces_, trusts_own ? particle.best.position : particle.motion.position,
                 best_.position, random_, particle.motion);
    Point point = flight_.PointAt(particle.motion.position);
    flight_.Mutate(random_, point);
    return point;
  }

  // Until something succeeds there is nowhere to fly, and new samples take the particle's place.
  void Rest(Particle particle) {
    if (!best_.empty()) resting_.push_back(std::move(particle));
  }

  // An imported result becomes a particle, if there is room or it beats the worst. It heads for
  // another particle, so that a swarm made of an earlier study is as narrow as that study ended.
  void Recruit(const Eigen::VectorXd& position, const Outcome& outcome) {
    const auto knows_it = [&](const Particle& each) {
      return !each.best.empty() && each.best.position == position;
    };
    Particle particle;
    if (!particle.best.Improve(position, outcome) || std::ranges::any_of(resting_, knows_it))
      return;
    if (size() >= population_ && !resting_.empty()) {
      const auto worst = std::ranges::max_element(resting_, HasBetterMemory);
      if (!HasBetterMemory(particle, *worst)) return;
      resting_.erase(worst);
    }
    particle.motion = flight_.Launch(
        position, resting_.empty() ? RandomPosition()
                                   : resting_[random_.Below(resting_.size())].motion.position);
    resting_.push_back(std::move(particle));
  }

  void EndSweep() {
    ++sweeps_;
    ++fruitless_sweeps_;
    results_in_sweep_ = 0;
    // The worst particles leave when the workers that they were added for have gone.
    if (const int surplus = size() - std::max(population_, busiest_); surplus > 0) {
      std::ranges::stable_sort(resting_, HasBetterMemory);
      resting_.resize(resting_.size() - surplus);
    }
    busiest_ = flying_.size();
    gathered_ = HasGathered();
  }

  bool HasGathered() const {
    const auto is_near = [&](const Particle& particle) {
      return !particle.best.empty() &&
             flight_.Distance(particle.best.position, best_.position) < kGatheredDistance;
    };
    int near = std::ranges::count_if(resting_, is_near);
    for (const auto& [ticket, particle] : flying_) near += is_near(particle);
    return 2 * near > std::max(size(), population_);
  }

  const Space space_;
  const FlightSpace flight_;
  const SwarmForces forces_;
  const int population_;

  Random random_;
  std::deque<Particle> resting_;  // In the order of their turns.
  absl::btree_map<Ticket, Particle> flying_;
  // Of a swarm that can grow no more: the ticket of the particle that gave the last spare point.
  Ticket last_lender_ = kNoTicket;
  Memory best_;
  int64_t results_ = 0;
  int64_t sweeps_ = 0;
  int results_in_sweep_ = 0;
  int busiest_ = 0;  // The most particles in flight during this sweep.
  int fruitless_sweeps_ = 0;
  bool gathered_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakePso(const Problem& problem, OptionReader& options) {
  const Space& space = problem.space;
  SwarmForces forces;
  forces.inertia = options.Number("inertia", 0, 1).value_or(forces.inertia);
  forces.own_pull = options.Number("own_pull", 0, 4).value_or(forces.own_pull);
  forces.swarm_pull = options.Number("swarm_pull", 0, 4).value_or(forces.swarm_pull);
  const int population = std::min<int>(options.WholeNumber("population", 2, kMaxPopulation)
                                           .value_or(DefaultSwarmSize(space.dimension())),
                                       kMaxSwarmCoordinates / space.size());
  return WithRestarts(
      [space, forces, population](int /*restart*/, uint64_t seed) {
        return std::make_unique<SwarmRun>(space, forces, population, seed);
      },
      problem.seed, options, problem.noisy ? RunEnd::kConverged : RunEnd::kJudged);
}

}  // namespace natgrad
