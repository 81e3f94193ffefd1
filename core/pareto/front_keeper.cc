#include "core/pareto/front_keeper.h"

#include <algorithm>
#include <utility>

#include "core/pareto/archive/exact_front.h"
#include "core/pareto/archive/pooled_front.h"

namespace natgrad {

FrontKeeper::FrontKeeper(Values thresholds, bool noisy) {
  if (noisy) {
    front_ = std::make_unique<PooledFront>(std::move(thresholds));
  } else {
    front_ = std::make_unique<ExactFront>(std::move(thresholds));
  }
}

FrontKeeper::FrontKeeper(FrontKeeper&&) noexcept = default;
FrontKeeper& FrontKeeper::operator=(FrontKeeper&&) noexcept = default;
FrontKeeper::~FrontKeeper() = default;

bool FrontKeeper::Observe(int64_t id, const Point& point, const Outcome& outcome) {
  return !outcome.stopped_early && front_->Observe(id, point, outcome);
}

int64_t FrontKeeper::size() const { return std::ssize(front_->set().entries()); }

std::optional<FrontMember> FrontKeeper::first() const {
  if (size() == 0) return std::nullopt;
  return front_->MemberOf(*front_->set().entries().begin());
}

std::vector<FrontMember> FrontKeeper::Members(size_t count) const {
  std::vector<FrontMember> members;
  members.reserve(std::min<size_t>(count, size()));
  for (const ParetoSet::Entry& entry : front_->set().entries()) {
    if (members.size() == count) break;
    members.push_back(front_->MemberOf(entry));
  }
  return members;
}

FrontCopy FrontKeeper::Copy() const {
  return {front_->thresholds(), Members(), front_->CopyFormerMembers(), front_->results()};
}

void FrontKeeper::Transfer(Archive& archive) { front_->Transfer(archive); }

}  // namespace natgrad
