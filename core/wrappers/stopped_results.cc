#include "core/wrappers/stopped_results.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/support/archive.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

class StoppedResults final : public ForwardingOptimizer {
 public:
  using ForwardingOptimizer::ForwardingOptimizer;

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    if (outcome.stopped_early) return inner().Observe(ticket, point, StandIn(outcome.value));
    NoteFullResult(outcome);
    inner().Observe(ticket, point, outcome);
  }

  void Import(const Point& point, const Outcome& outcome) override {
    if (outcome.stopped_early) return inner().Import(point, StandIn(outcome.value));
    NoteFullResult(outcome);
    inner().Import(point, outcome);
  }

  void Transfer(Archive& archive) override { archive(best_value_, values_only_, inner()); }

 private:
  void NoteFullResult(const Outcome& outcome) {
    if (outcome.failed) return;
    values_only_ = values_only_ && outcome.constraints.empty() && outcome.other_values.empty();
    if (!outcome.feasible()) return;
    best_value_ = std::min(outcome.value, best_value_.value_or(outcome.value));
  }

  Outcome StandIn(double guess) const {
    if (best_value_ && guess <= *best_value_) guess = std::nextafter(*best_value_, kInfinity);
    if (!std::isfinite(guess)) guess = std::numeric_limits<double>::quiet_NaN();
    const bool ranks_by_guess = values_only_ && best_value_ && !std::isnan(guess);
    return {.value = guess, .failed = !ranks_by_guess, .stopped_early = true};
  }

  std::optional<double> best_value_;  // Of the feasible full results.
  bool values_only_ = true;
};

}  // namespace

std::unique_ptr<Optimizer> WithStoppedResults(std::unique_ptr<Optimizer> inner) {
  return std::make_unique<StoppedResults>(std::move(inner));
}

}  // namespace natgrad
