#include "core/boolean/local/pyramid.h"

#include <algorithm>
#include <utility>

#include "core/boolean/spin_coding.h"

namespace natgrad {
namespace {

// P3 has no such limits. They bound the memory and the saved state, and are not tuned.
constexpr int kMaxClimbers = 256;
constexpr int kMaxLevels = 32;
constexpr int kMaxLevelMembers = 512;
// The level of a climber that has left the pyramid.
constexpr int kFinished = kMaxLevels;

}  // namespace

bool Pyramid::has_room() const { return std::ssize(climbers_) < kMaxClimbers; }

void Pyramid::StartClimber(const Solution& start) {
  climbers_.push_back({.walker = Walker(start), .flips = FlipOrder(start.spins.size(), random_)});
}

std::optional<SpinVector> Pyramid::Propose(Ticket ticket) {
  std::optional<SpinVector> proposal;
  for (auto climber = climbers_.begin(); climber != climbers_.end() && !proposal; ++climber) {
    proposal = Advance(*climber, ticket);
  }
  std::erase_if(climbers_, [](const Climber& climber) { return climber.level == kFinished; });
  return proposal;
}

std::optional<SpinVector> Pyramid::Advance(Climber& climber, Ticket ticket) {
  Walker& walker = climber.walker;
  // With tries in flight for more than a third of the spins, too many results would be late for
  // their gains to add up. The share is a heuristic.
  if (walker.in_flight() > std::ssize(walker.position().spins) / 3) return std::nullopt;
  while (climber.level != kFinished) {
    std::optional<SpinVector> proposal = walker.ProposeLateMoves(ticket);
    if (!proposal) {
      proposal = climber.level < 0 ? ProposeFlip(climber, ticket) : ProposeMixing(climber, ticket);
    }
    if (proposal || walker.in_flight() > 0) return proposal;
    if (climber.level < 0) {
      ++local_optima_;
      best_local_optimum_ = std::min(best_local_optimum_, walker.position().outcome, RanksBefore);
    }
    Ascend(climber);
  }
  return std::nullopt;
}

std::optional<SpinVector> Pyramid::ProposeFlip(Climber& climber, Ticket ticket) {
  const std::optional<int> spin = climber.flips.Next(climber.walker.moves());
  if (!spin) return std::nullopt;
  return climber.walker.Propose(ticket, {*spin}, /*tolerance=*/std::nullopt);
}

std::optional<SpinVector> Pyramid::ProposeMixing(Climber& climber, Ticket ticket) {
  const std::vector<SpinVector>& donors = levels_[climber.level];
  const SpinVector& spins = climber.walker.position().spins;
  while (climber.next_group < climber.tree.size()) {
    const std::vector<int> group = climber.tree.Group(climber.next_group++);
    const size_t first_donor = random_.Below(donors.size());
    for (size_t i = 0; i < donors.size(); ++i) {
      const SpinVector& donor = donors[(first_donor + i) % donors.size()];
      std::vector<int> flips;
      std::ranges::copy_if(group, std::back_inserter(flips),
                           [&](int spin) { return donor[spin] != spins[spin]; });
      if (!flips.empty()) return climber.walker.Propose(ticket, std::move(flips), /*tolerance=*/0);
    }
  }
  return std::nullopt;
}

void Pyramid::Ascend(Climber& climber) {
  const Solution& position = climber.walker.position();
  const int level = climber.level + 1;
  if (level == 0 || (level < kMaxLevels && RanksBefore(position.outcome, climber.on_arrival))) {
    Join(level, position.spins);
  }
  if (level >= std::ssize(levels_)) {
    climber.level = kFinished;
    return;
  }
  climber.level = level;
  climber.tree = LinkageTree(levels_[level], random_);
  climber.next_group = 0;
  climber.on_arrival = position.outcome;
}

void Pyramid::Join(int level, const SpinVector& spins) {
  if (!members_.insert(HashOf(spins)).second) return;
  if (level == std::ssize(levels_)) levels_.emplace_back();
  std::vector<SpinVector>& population = levels_[level];
  if (std::ssize(population) < kMaxLevelMembers) {
    population.push_back(spins);
  } else {
    members_.erase(HashOf(std::exchange(population[random_.Below(kMaxLevelMembers)], spins)));
  }
}

bool Pyramid::Observe(Ticket ticket, const Solution& result) {
  for (Climber& climber : climbers_) {
    const int64_t moves = climber.walker.moves();
    const std::optional<Walker::Try> ended = climber.walker.Observe(ticket, result);
    if (!ended) continue;
    if (climber.level < 0 && !ended->flips.empty()) {
      const int spin = ended->flips.front();
      const bool neutral = !RanksBefore(ended->before, result.outcome) &&
                           !RanksBefore(result.outcome, ended->before);
      // After a gain, it is the flip back that would do harm.
      climber.flips.Record(spin, !neutral);
      if (climber.walker.moves() != moves) climber.flips.Exclude(spin, climber.walker.moves());
    }
    return true;
  }
  return false;
}

void Pyramid::Withdraw(Ticket ticket) {
  for (Climber& climber : climbers_) climber.walker.Withdraw(ticket);
}

}  // namespace natgrad
