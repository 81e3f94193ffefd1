#include "core/local/planning/evidence.h"

#include <algorithm>
#include <utility>

#include "core/model/residual_sketch.h"

namespace natgrad {
namespace {

bool SameNumbers(const Outcome& left, const Outcome& right) {
  return left.value == right.value && left.constraints == right.constraints;
}

}  // namespace

void Evidence::Launch(Ticket ticket, Step step) { flights_[ticket] = std::move(step); }

void Evidence::Add(Ticket ticket, const Point& point, const Outcome& outcome) {
  auto flight = flights_.extract(ticket);
  Finding finding{.step = flight ? std::move(flight.mapped()) : Step{point},
                  .outcome = outcome.ValueAndConstraints(),
                  .serial = ++result_count_};
  finding.outcome.gradient = outcome.gradient;
  finding.outcome.residuals = SketchResiduals(outcome.residuals);
  if (!outcome.residuals.empty()) residual_count_ = outcome.residuals.size();
  findings_.push_back(std::move(finding));
  if (findings_.size() > kCapacity) ForgetWorseHalf();

  if (outcome.failed) return;
  ++success_count_;
  if (RanksBefore(outcome, best_)) best_ = outcome.ValueAndConstraints();
  if (!highest_ || outcome.value > highest_->value) {
    highest_ = outcome.ValueAndConstraints();
    highest_count_ = 0;
  }
  if (SameNumbers(outcome, *highest_)) ++highest_count_;
}

void Evidence::ForgetWorseHalf() {
  std::ranges::stable_sort(findings_, RanksBefore, &Finding::outcome);
  findings_.resize(kCapacity / 2);
  std::ranges::sort(findings_, {}, &Finding::serial);
}

bool Evidence::varied() const { return highest_ && (highest_count_ < result_count_); }

bool Evidence::IsVoid(const Outcome& outcome) const {
  if (outcome.failed) return true;
  if (highest_count_ < 2 || !SameNumbers(outcome, *highest_)) return false;
  return highest_count_ == success_count_ || (!noisy_ && RanksBefore(best_, outcome));
}

std::vector<const Finding*> Evidence::Usable() const {
  std::vector<const Finding*> usable;
  for (const Finding& finding : findings_) {
    if (!IsVoid(finding.outcome)) usable.push_back(&finding);
  }
  return usable;
}

bool Evidence::HasResultAt(const Point& point) const {
  return std::ranges::find(findings_, point, &Finding::point) != findings_.end();
}

bool Evidence::Has(const Point& point) const {
  return HasResultAt(point) || std::ranges::any_of(flights_, [&](const auto& each) {
           return each.second.point == point;
         });
}

void Evidence::Transfer(Archive& archive) {
  archive(findings_, flights_, result_count_, success_count_, residual_count_, best_, highest_,
          highest_count_);
}

}  // namespace natgrad
