#include "core/local/simplex/simplex.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

// The most resting vertices beyond the n best. It bounds the cost of a result after a burst of
// requests.
constexpr int kMaxSpareVertices = 1'000;
// A complex needs this many times n^1.5 spare vertices, or it flattens into a subspace. The rule is
// a heuristic with no recorded tuning.
constexpr double kSparesAgainstFlattening = 0.8;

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
  in_flight_.clear();
  for (Position& position : geometry::FirstSimplex(corner_, length, random)) {
    AddUnevaluated(std::move(position));
  }
}

void Simplex::AddUnevaluated(Position position) {
  waiting_.push_back({.trial = std::move(position)});
}

// Among ties the newcomer ranks last.
void Simplex::AddEvaluated(Vertex vertex) {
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
  if (move.step != Step::kNewVertex) move.trial = TrialOf(move, random);
  most_in_flight_ = std::max<int>(most_in_flight_, in_flight_.size() + 1);
  return in_flight_.emplace(ticket, std::move(move)).first->second.trial;
}

// How many vertices beyond n + 1 must rest before a move can start while `others` are in flight.
int Simplex::SpareVertices(int others) const {
  if (others <= 0) return 0;
  const int against_flattening = kSparesAgainstFlattening * dimension_ * std::sqrt(dimension_);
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
    // The distance varies, or else one dimension would have only two such points.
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

bool Simplex::Observe(Ticket ticket, const std::optional<Outcome>& outcome) {
  auto finished_probe = in_flight_.extract(ticket);
  if (finished_probe.empty()) return false;
  Move& move = finished_probe.mapped();
  Vertex trial{std::move(move.trial), outcome.value_or(Outcome::Failure())};
  if (move.step == Step::kNewVertex) {
    if (outcome) AddEvaluated(std::move(trial));
  } else if (move.step == Step::kReflect) {
    move.reflected = std::move(trial);
    move.step = StepAfterReflection(move);
    if (move.step == Step::kReflect) {
      ++moves_;
      AddEvaluated(std::move(move.reflected));
    } else {
      waiting_.push_back(std::move(move));
    }
  } else {
    Conclude(std::move(move), std::move(trial));
  }
  if (++observations_ >= vertices()) DropSpareVertices();
  return true;
}

void Simplex::ObserveAll(const Outcome& outcome) {
  while (!in_flight_.empty()) Observe(in_flight_.begin()->first, outcome);
}

void Simplex::ChangeTicket(Ticket flight, Ticket name) {
  auto move = in_flight_.extract(flight);
  in_flight_.emplace(name, std::move(move.mapped()));
}

Outcome Simplex::MedianOutcome() const {
  return resting_.empty() ? Outcome::Failure() : resting_[(resting_.size() - 1) / 2].outcome;
}

// Returns kReflect if the reflected point is accepted as it is.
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
    AddEvaluated(std::move(move.reflected));
  } else if ((move.step == Step::kContractOutside &&
              RanksBefore(move.reflected.outcome, trial.outcome)) ||
             (move.step == Step::kContractInside &&
              !RanksBefore(trial.outcome, move.origin.outcome))) {
    Shrink(move.origin);
  } else {
    AddEvaluated(std::move(trial));
  }
}

void Simplex::Shrink(const Vertex& origin) {
  const auto draw_in = [&](const Vertex& vertex) {
    AddUnevaluated(Along(center(), vertex.position, coefficients_.shrinkage));
  };
  if (vertices() <= dimension_) {
    std::for_each(resting_.begin() + 1, resting_.end(), draw_in);
    resting_.resize(1);
  }
  draw_in(origin);
}

// Drops the worst vertices once fewer workers than before are asking.
void Simplex::DropSpareVertices() {
  const int wanted = dimension_ + most_in_flight_ + SpareVertices(most_in_flight_ - 1);
  while (vertices() > wanted && std::ssize(resting_) > dimension_ + 1) {
    resting_.pop_back();
  }
  most_in_flight_ = in_flight_.size();
  observations_ = 0;
}

bool Simplex::Flat() const {
  return std::ssize(resting_) > dimension_ &&
         !RanksBefore(resting_.front().outcome, resting_[dimension_].outcome);
}

void Simplex::Transfer(Archive& archive) {
  archive(corner_, size_, resting_, waiting_, in_flight_, moves_, most_in_flight_, observations_);
}

}  // namespace natgrad
