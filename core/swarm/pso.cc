#include "core/swarm/pso.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "absl/container/btree_map.h"
#include "core/support/archive.h"
#include "core/swarm/particle_space.h"
#include "core/wrappers/restarts.h"

namespace natgrad {
namespace {

// A run ends when most particles' best points are this close to the swarm's, or when no particle
// has improved in this many sweeps. A "sweep" is as many results as there are particles. Both are
// heuristics, which trade the last digits of a run against an earlier restart.
constexpr double kGatheredDistance = 1e-11;
constexpr int kMaxFruitlessSweeps = 20;

// Memory limits on the number of particles times the number of variables, at 24 bytes each. The
// swarm grows for more workers up to 48 MB, and the option "population" may ask for up to 240 MB.
constexpr int kMaxGrownCoordinates = 2'000'000;
constexpr int kMaxSwarmCoordinates = 10'000'000;

// Forty particles are customary, as in Standard PSO 2011. The smaller size in few dimensions is
// empirical: there, restarts explore more cheaply than further particles do.
int DefaultSwarmSize(int dimension) { return std::min(40, 6 + 2 * dimension); }

// The best result that a particle or the swarm has seen. It is empty until an evaluation succeeds.
struct BestSeen {
  bool empty() const { return outcome.failed; }

  // Keeps the result if it is better, and returns whether it is.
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
  BestSeen best = {};
};

bool HasSeenBetter(const Particle& left, const Particle& right) {
  return RanksBefore(left.best.outcome, right.best.outcome);
}

// One run. A particle is "flying" while its point is being evaluated, and otherwise "resting".
class SwarmRun final : public Optimizer {
 public:
  SwarmRun(const Space& space, const SwarmForces& forces, int population, uint64_t seed)
      : space_(space),
        particle_space_(space),
        forces_(forces),
        population_(population),
        random_(seed) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (Converged()) return std::nullopt;
    if (resting_.empty() && size() >= std::max(population_, kMaxGrownCoordinates / space_.size())) {
      return ProposeSpare();
    }
    const bool joins = resting_.empty() || size() < population_;
    Particle& particle = flying_[ticket];
    most_in_flight_ = std::max<int>(most_in_flight_, flying_.size());
    if (joins) {
      Point point = space_.Sample(random_);
      particle.motion = particle_space_.Launch(particle_space_.PositionOf(point), RandomPosition());
      return point;
    }
    particle = std::move(resting_.front());
    resting_.pop_front();
    return MoveParticle(particle);
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    const Eigen::VectorXd position = particle_space_.PositionOf(point);
    NoteResult(position, outcome);
    auto flight = flying_.extract(ticket);
    if (!flight) return;  // A spare point has no particle.
    if (flight.mapped().best.Improve(position, outcome)) fruitless_sweeps_ = 0;
    Rest(std::move(flight.mapped()));
    if (!best_.empty() && ++results_in_sweep_ >= std::max(size(), population_)) EndSweep();
  }

  void Import(const Point& point, const Outcome& outcome) override {
    const Eigen::VectorXd position = particle_space_.PositionOf(point);
    NoteResult(position, outcome);
    AddImportedParticle(position, outcome);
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
    if (!best_.empty()) distribution.center = particle_space_.PointAt(best_.position);
    return distribution;
  }

  void Transfer(Archive& archive) override {
    archive(random_, resting_, flying_, best_, results_, sweeps_, results_in_sweep_,
            most_in_flight_, fruitless_sweeps_, gathered_, last_lender_);
  }

 private:
  int size() const { return resting_.size() + flying_.size(); }

  void NoteResult(const Eigen::VectorXd& position, const Outcome& outcome) {
    ++results_;
    if (!best_.Improve(position, outcome)) return;
    fruitless_sweeps_ = 0;
    gathered_ = false;
  }

  Eigen::VectorXd RandomPosition() { return particle_space_.PositionOf(space_.Sample(random_)); }

  // For when all particles are flying and the swarm may not grow. The flying particles take turns
  // to lend their state for another random move. The lender does not change, so the result counts
  // only towards the swarm's best.
  Point ProposeSpare() {
    if (best_.empty()) return space_.Sample(random_);
    auto lender = flying_.upper_bound(last_lender_);
    if (lender == flying_.end()) lender = flying_.begin();
    last_lender_ = lender->first;
    Particle copy = lender->second;
    return MoveParticle(copy);
  }

  Point MoveParticle(Particle& particle) {
    // A particle ignores its own best if that is a failure, or infeasible while the swarm's is
    // feasible, since it would pull the particle back there.
    const bool trusts_own =
        !particle.best.empty() && particle.best.outcome.feasible() == best_.outcome.feasible();
    particle_space_.Move(forces_, trusts_own ? particle.best.position : particle.motion.position,
                         best_.position, random_, particle.motion);
    Point point = particle_space_.PointAt(particle.motion.position);
    particle_space_.Mutate(random_, point);
    return point;
  }

  // Queues the particle for its next move. Until an evaluation has succeeded there is no best to
  // move towards, so the particle is dropped and a new random one takes its place.
  void Rest(Particle particle) {
    if (!best_.empty()) resting_.push_back(std::move(particle));
  }

  // Makes a particle of an imported result, if the swarm has room or the result beats the worst
  // resting particle. The new particle heads for another one, so that a swarm made from an earlier
  // study starts as narrow as that study ended.
  void AddImportedParticle(const Eigen::VectorXd& position, const Outcome& outcome) {
    const auto knows_it = [&](const Particle& each) {
      return !each.best.empty() && each.best.position == position;
    };
    Particle particle;
    if (!particle.best.Improve(position, outcome) || std::ranges::any_of(resting_, knows_it))
      return;
    if (size() >= population_ && !resting_.empty()) {
      const auto worst = std::ranges::max_element(resting_, HasSeenBetter);
      if (!HasSeenBetter(particle, *worst)) return;
      resting_.erase(worst);
    }
    particle.motion = particle_space_.Launch(
        position, resting_.empty() ? RandomPosition()
                                   : resting_[random_.Below(resting_.size())].motion.position);
    resting_.push_back(std::move(particle));
  }

  void EndSweep() {
    ++sweeps_;
    ++fruitless_sweeps_;
    results_in_sweep_ = 0;
    // When there are fewer workers than the swarm grew for, its worst particles are dropped.
    if (const int surplus = size() - std::max(population_, most_in_flight_); surplus > 0) {
      std::ranges::stable_sort(resting_, HasSeenBetter);
      resting_.resize(resting_.size() - surplus);
    }
    most_in_flight_ = flying_.size();
    gathered_ = HasGathered();
  }

  bool HasGathered() const {
    const auto is_near = [&](const Particle& particle) {
      return !particle.best.empty() &&
             particle_space_.Distance(particle.best.position, best_.position) < kGatheredDistance;
    };
    int near = std::ranges::count_if(resting_, is_near);
    for (const auto& [ticket, particle] : flying_) near += is_near(particle);
    return 2 * near > std::max(size(), population_);
  }

  const Space space_;
  const ParticleSpace particle_space_;
  const SwarmForces forces_;
  const int population_;

  Random random_;
  std::deque<Particle> resting_;  // In the order of their turns.
  absl::btree_map<Ticket, Particle> flying_;
  // The ticket of the particle that ProposeSpare used last.
  Ticket last_lender_ = kNoTicket;
  BestSeen best_;
  int64_t results_ = 0;
  int64_t sweeps_ = 0;
  int results_in_sweep_ = 0;
  int most_in_flight_ = 0;  // The most particles in flight during this sweep.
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
