#include "core/local/simplex/simplex.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

// Beyond the n best. It bounds the cost of a result after a burst of requests.
constexpr int kMaxSpareVertices = 1'000;

}  // namespace

using geometry::Along;
using geometry::Position;

SimplexCoefficients SimplexCoefficients::For(int dimension) {
  const double n = std::max(dimension, 2);
  return {.expansion = 1 + 2 / n,
          .contraction = 0.75 - 0.5 / n,
          .shrinkage = 1 - 1 / n,
          .complex_reflection = 1 + std::min(0.25, 4 / n)};
}

void Simplex::Rebuild(const Position& corner, double length, Random& random) {
  corner_ = corner;
  size_ = length;
  resting_.clear();
  waiting_.clear();
  flying_.clear();
  for (Position& position : geometry::FirstSimplex(corner_, length, random)) {
    Place(std::move(position));
  }
}

void Simplex::Place(Position position) { waiting_.push_back({.trial = std::move(position)}); }

// Among ties the newcomer ranks last.
void Simplex::Rest(Vertex vertex) {
  const auto place =
      std::ranges::upper_bound(resting_, vertex.outcome, RanksBefore, &Vertex::outcome);
  resting_.insert(place, std::move(vertex));
  if (std::ssize(resting_) > dimension_ + kMaxSpareVertices) resting_.pop_back();
  if (std::ssize(resting_) <= dimension_) return;
  size_ = 0;
  for (int i = 1; i <= dimension_; ++i) {
    size_ = std::max(size_, geometry::Distance(center(), resting_[i].position));
  }
}

const Position& Simplex::Propose(Ticket ticket, Random& random) {
  Move move = NextMove(random);
  if (move.step != Step::kPlace) move.trial = TrialOf(move, random);
  most_in_flight_ = std::max<int>(most_in_flight_, flying_.size() + 1);
  return flying_.emplace(ticket, std::move(move)).first->second.trial;
}

// How many more than n + 1 must rest for a move to start beside so many others.
int Simplex::SpareVertices(int others) const {
  if (others <= 0) return 0;
  const int against_flattening = 0.8 * dimension_ * std::sqrt(dimension_);
  return std::min(against_flattening + others / 2, kMaxSpareVertices - 1);
}

Simplex::Move Simplex::NextMove(Random& random) {
  Move move;
  if (!waiting_.empty()) {
    move = std::move(waiting_.front());
    waiting_.pop_front();
  } else if (std::ssize(resting_) > dimension_ + SpareVertices(in_flight())) {
    move = {.step = Step::kReflect, .origin = std::move(resting_.back())};
    resting_.pop_back();
  } else {
    // Of varying length, or else one dimension would have only two such points.
    move.trial = geometry::AtDistance(center(), random.Uniform(0.5, 1.5) * size_, random);
  }
  return move;
}

Position Simplex::TrialOf(const Move& move, Random& random) const {
  std::vector<const Position*> base(resting_.size());
  for (size_t i = 0; i < base.size(); ++i) base[i] = &resting_[i].position;
  const bool is_complex = std::ssize(base) > dimension_;
  if (is_complex) {
    for (int i = 0; i < dimension_; ++i)
      std::swap(base[i], base[i + random.Below(base.size() - i)]);
    base.resize(dimension_);
  }
  const Position centroid = geometry::Centroid(base);
  switch (move.step) {
    case Step::kExpand:
      return Along(centroid, move.reflected.position, coefficients_.expansion);
    case Step::kContractOutside:
      return Along(centroid, move.reflected.position, coefficients_.contraction);
    case Step::kContractInside:
      return Along(centroid, move.origin.position, coefficients_.contraction);
    default:
      return Along(centroid, move.origin.position,
                   is_complex ? -coefficients_.complex_reflection : -1);
  }
}

bool Simplex::Land(Ticket ticket, const std::optional<Outcome>& outcome) {
  auto landed = flying_.extract(ticket);
  if (landed.empty()) return false;
  Move& move = landed.mapped();
  Vertex trial{std::move(move.trial), outcome.value_or(Outcome::Failure())};
  if (move.step == Step::kPlace) {
    if (outcome) Rest(std::move(trial));
  } else if (move.step == Step::kReflect) {
    move.reflected = std::move(trial);
    move.step = StepAfterReflection(move);
    if (move.step == Step::kReflect) {
      ++moves_;
      Rest(std::move(move.reflected));
    } else {
      waiting_.push_back(std::move(move));
    }
  } else {
    Conclude(std::move(move), std::move(trial));
  }
  if (++landings_ >= vertices()) DropSpareVertices();
  return true;
}

void Simplex::LandAll(const Outcome& outcome) {
  while (!flying_.empty()) Land(flying_.begin()->first, outcome);
}

void Simplex::Rename(Ticket flight, Ticket name) {
  auto move = flying_.extract(flight);
  flying_.emplace(name, std::move(move.mapped()));
}

Outcome Simplex::MedianOutcome() const {
  return resting_.empty() ? Outcome::Failure() : resting_[(resting_.size() - 1) / 2].outcome;
}

// kReflect if the reflection is good as it is.
Simplex::Step Simplex::StepAfterReflection(const Move& move) const {
  const auto beats = [&](const Vertex& other) {
    return RanksBefore(move.reflected.outcome, other.outcome);
  };
  if (beats(resting_.front())) return Step::kExpand;
  if (beats(resting_.back())) return Step::kReflect;
  return beats(move.origin) ? Step::kContractOutside : Step::kContractInside;
}

void Simplex::Conclude(Move move, Vertex trial) {
  ++moves_;
  if (move.step == Step::kExpand && !RanksBefore(trial.outcome, move.reflected.outcome)) {
    Rest(std::move(move.reflected));
  } else if ((move.step == Step::kContractOutside &&
              RanksBefore(move.reflected.outcome, trial.outcome)) ||
             (move.step == Step::kContractInside &&
              !RanksBefore(trial.outcome, move.origin.outcome))) {
    Shrink(move.origin);
  } else {
    Rest(std::move(trial));
  }
}

void Simplex::Shrink(const Vertex& origin) {
  const auto draw_in = [&](const Vertex& vertex) {
    Place(Along(center(), vertex.position, coefficients_.shrinkage));
  };
  if (vertices() <= dimension_) {
    std::for_each(resting_.begin() + 1, resting_.end(), draw_in);
    resting_.resize(1);
  }
  draw_in(origin);
}

// Those that workers have left behind.
void Simplex::DropSpareVertices() {
  const int wanted = dimension_ + most_in_flight_ + SpareVertices(most_in_flight_ - 1);
  while (vertices() > wanted && std::ssize(resting_) > dimension_ + 1) {
    resting_.pop_back();
  }
  most_in_flight_ = flying_.size();
  landings_ = 0;
}

bool Simplex::Flat() const {
  return std::ssize(resting_) > dimension_ &&
         !RanksBefore(resting_.front().outcome, resting_[dimension_].outcome);
}

void Simplex::Transfer(Archive& archive) {
  archive(corner_, size_, resting_, waiting_, flying_, moves_, most_in_flight_, landings_);
}

}  // namespace natgrad
