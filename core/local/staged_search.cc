#include "core/local/staged_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

// A greater scaled value counts as a failure. Its square must stay finite, and simulators use such
// numbers to say that they failed.
constexpr double kGreatestStagedValue = 1e100;

std::optional<int> GreatestExponent(std::span<const double> values) {
  double greatest = 0;
  for (const double value : values) {
    if (value < kInfinity) greatest = std::max(greatest, std::abs(value));
  }
  return greatest > 0 ? std::optional(std::ilogb(greatest) + 1) : std::nullopt;
}

}  // namespace

std::optional<Eigen::VectorXd> StagedSearch::Propose(Ticket ticket) {
  if (waiting_.empty()) return std::nullopt;
  const int index = waiting_.front();
  waiting_.pop_front();
  in_flight_[ticket] = index;
  return Probe(index);
}

void StagedSearch::Observe(Ticket ticket, const Outcome& outcome) {
  const auto finished_probe = in_flight_.extract(ticket);
  if (finished_probe.empty()) return;
  if (outcome.feasible()) values_[finished_probe.mapped()] = outcome.value;
  if (!waiting_.empty() || !in_flight_.empty()) return;

  if (!exponent_) exponent_ = GreatestExponent(values_);
  for (double& value : values_) {
    value = std::ldexp(value, -exponent_.value_or(0));
    if (std::abs(value) > kGreatestStagedValue) value = kInfinity;
  }
  BeginStage(Advance(values_));
}

void StagedSearch::Withdraw(Ticket ticket) {
  if (const auto flight = in_flight_.extract(ticket)) waiting_.push_front(flight.mapped());
}

void StagedSearch::BeginStage(int probes) {
  values_.assign(probes, kInfinity);
  for (int index = 0; index < probes; ++index) waiting_.push_back(index);
}

void StagedSearch::Transfer(Archive& archive) {
  archive(values_, waiting_, in_flight_, exponent_);
  TransferPlan(archive);
}

}  // namespace natgrad
