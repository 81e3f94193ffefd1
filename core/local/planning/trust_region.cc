#include "core/local/planning/trust_region.h"

#include <algorithm>

namespace natgrad {
namespace {

// planner.h says how the constants of this folder were chosen.
//
// The first radius is a fifth of a range.
constexpr double kFirstRadius = 0.8;

// After a gain the radius becomes twice the step, but changes by no more than these factors.
constexpr double kLeastFactorAfterGain = 0.85;
constexpr double kGrowth = 2;

// A descent that fails has still improved the models, so only every second one shrinks the region.
constexpr int kFailuresPerShrink = 2;
constexpr double kShrink = 0.6;

// Widen multiplies the radius by this, up to half of a range.
constexpr double kWidening = 1.8;
constexpr double kGreatestWidenedRadius = 2;

// While nothing is feasible, a gain is significant if it leaves at most this share of the
// violation.
constexpr double kViolationShare = 0.97;

}  // namespace

TrustRegion::TrustRegion(int number, const StepResult& anchor)
    : number_(number),
      anchor_(anchor.point()),
      outcome_(anchor.outcome.ValueAndConstraints()),
      radius_(kFirstRadius),
      anchor_at_last_gain_(outcome_),
      best_at_last_gain_(outcome_) {}

void TrustRegion::Update(const StepResult& result, double distance, const Merit& merit,
                         double tolerance) {
  const Outcome outcome = result.outcome.ValueAndConstraints();
  const bool gained = !outcome.failed && merit(outcome) < merit(outcome_);
  Resize(result, distance, gained);
  if (result.step.purpose == Step::Purpose::kDescent && !outcome.failed) {
    infeasible_descents_ =
        outcome.feasible() || !merit.any_feasible() ? 0 : infeasible_descents_ + 1;
  }
  if (gained) {
    anchor_ = result.point();
    outcome_ = outcome;
  }
  if (!outcome.failed && IsSignificantGain(outcome, merit, tolerance)) {
    stalls_ = 0;
    anchor_at_last_gain_ = outcome_;
    best_at_last_gain_ = std::min(best_at_last_gain_, outcome, RanksBefore);
  } else if (result.step.purpose == Step::Purpose::kDescent) {
    ++stalls_;
  }
}

void TrustRegion::Resize(const StepResult& result, double distance, bool gained) {
  if (gained) {
    failures_ = 0;
    radius_ = std::clamp(kGrowth * distance, kLeastFactorAfterGain * radius_, kGrowth * radius_);
    return;
  }
  // None of these counts as a failure: a probe, a step from before the last shrink, or a new best
  // feasible result.
  if (result.step.purpose != Step::Purpose::kDescent || result.step.radius > radius_) return;
  if (result.outcome.feasible() && RanksBefore(result.outcome, best_at_last_gain_)) return;
  if (++failures_ < kFailuresPerShrink) return;
  failures_ = 0;
  radius_ *= kShrink;
}

bool TrustRegion::IsSignificantGain(const Outcome& outcome, const Merit& merit,
                                    double tolerance) const {
  if (!best_at_last_gain_.feasible()) {
    return merit.Violation(outcome) < kViolationShare * merit.Violation(best_at_last_gain_);
  }
  Outcome handicapped = outcome;
  handicapped.value += tolerance;
  return RanksBefore(handicapped, best_at_last_gain_) ||
         merit(handicapped) < merit(anchor_at_last_gain_);
}

void TrustRegion::Jump(const StepResult& result, double distance) {
  const double radius = std::max(radius_, std::min(distance / 2, kFirstRadius));
  *this = TrustRegion(number_, result);
  radius_ = radius;
}

void TrustRegion::Widen() {
  radius_ = std::max(radius_, std::min(kWidening * radius_, kGreatestWidenedRadius));
}

void TrustRegion::Exclude(const Step& step, double distance) {
  if (step.radius > radius_) return;
  radius_ = kShrink * std::clamp(distance, kShrink * radius_, radius_);
}

void TrustRegion::Transfer(Archive& archive) {
  archive(number_, anchor_, outcome_, radius_, failures_, infeasible_descents_, stalls_,
          anchor_at_last_gain_, best_at_last_gain_);
}

}  // namespace natgrad
