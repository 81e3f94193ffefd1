#include "core/boolean/local/walker.h"

#include <algorithm>

namespace natgrad {
namespace {

bool Tolerates(Walker::Tolerance tolerance, const Outcome& before, const Outcome& after) {
  if (!tolerance) return RanksBefore(after, before);
  if (!RanksBefore(before, after)) return true;
  return after.feasible() && after.value - before.value <= *tolerance;
}

}  // namespace

SpinVector Walker::Propose(Ticket ticket, std::vector<int> flips, Tolerance tolerance) {
  SpinVector spins = position_.spins;
  for (const int spin : flips) spins[spin] = -spins[spin];
  tries_[ticket] = {std::move(flips), tolerance, position_.outcome, moves_};
  return spins;
}

std::optional<SpinVector> Walker::ProposeLateMoves(Ticket ticket) {
  if (retrying_ || late_spins_.empty()) return std::nullopt;
  SpinVector spins = position_.spins;
  for (const auto& [spin, value] : std::exchange(late_spins_, {})) spins[spin] = value;
  const Tolerance tolerance = std::exchange(late_tolerance_, std::nullopt);
  if (spins == position_.spins) return std::nullopt;
  tries_[ticket] = {{}, tolerance, position_.outcome, moves_};
  retrying_ = true;
  return spins;
}

std::optional<Walker::Try> Walker::Observe(Ticket ticket, const Solution& result) {
  std::optional<Try> ended = Withdraw(ticket);
  if (!ended) return std::nullopt;
  const bool late = ended->moves_before != moves_ && !ended->flips.empty();
  if (Tolerates(late ? std::nullopt : ended->tolerance, position_.outcome, result.outcome)) {
    MoveTo(result);
  } else if (late && Tolerates(ended->tolerance, ended->before, result.outcome)) {
    for (const int spin : ended->flips) late_spins_[spin] = result.spins[spin];
    late_tolerance_ = std::max(late_tolerance_, ended->tolerance);
  }
  return ended;
}

std::optional<Walker::Try> Walker::Withdraw(Ticket ticket) {
  auto entry = tries_.extract(ticket);
  if (!entry) return std::nullopt;
  if (entry.mapped().flips.empty()) retrying_ = false;
  return std::move(entry.mapped());
}

void Walker::MoveTo(const Solution& solution) {
  position_ = solution;
  ++moves_;
}

}  // namespace natgrad
