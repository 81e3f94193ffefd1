#include "core/wrappers/allowed_only.h"

#include <bit>
#include <utility>

#include "core/space/formulas/conditions.h"
#include "core/space/formulas/rules.h"
#include "core/support/random.h"
#include "core/support/stable_hash.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

class AllowedOnly final : public ForwardingOptimizer {
 public:
  AllowedOnly(std::unique_ptr<Optimizer> inner, const Problem& problem)
      : ForwardingOptimizer(std::move(inner)),
        space_(problem.space),
        grids_(problem.grids),
        allowed_(*problem.allowed) {}

  std::optional<Point> Propose(Ticket ticket) override { return Allowed(inner().Propose(ticket)); }

  void Import(const Point& point, const Outcome& outcome) override {
    if (space_.rules().FirstBroken(point)) return;
    Point canonical = point;
    space_.conditions().Canonicalize(canonical);
    // Proposals have their canonical values rounded, and an import must equal the proposal that it
    // stands for.
    const std::vector<bool> inactive = space_.conditions().InactiveVariables(canonical);
    for (const auto& [position, grid] : grids_) {
      if (inactive[position]) canonical[position] = grid.Nearest(canonical[position]);
    }
    inner().Import(canonical, outcome);
  }

  Distribution Describe() const override {
    Distribution distribution = inner().Describe();
    distribution.center = Allowed(std::move(distribution.center));
    return distribution;
  }

 private:
  std::optional<Point> Allowed(std::optional<Point> point) const {
    if (!point || allowed_.Contains(*point)) return point;
    Point nearest = RepeatablyNearest(allowed_, space_, *std::move(point));
    return allowed_.Contains(nearest) ? nearest : allowed_.center();
  }

  const Space space_;
  const RoundingGrids grids_;
  const AllowedPoints allowed_;
};

}  // namespace

std::unique_ptr<Optimizer> WithAllowedOnly(std::unique_ptr<Optimizer> inner,
                                           const Problem& problem) {
  if (!problem.allowed) return inner;
  return std::make_unique<AllowedOnly>(std::move(inner), problem);
}

Point RepeatablyNearest(const AllowedPoints& allowed, const Space& space, Point point) {
  uint64_t seed = 0;
  for (const int i : space.flat_variables()) {
    if (space.variable(i).discrete())
      seed = CombineHash(seed, std::bit_cast<uint64_t>(point[i] + 0.0));
  }
  Random random(seed);
  return allowed.Nearest(std::move(point), random);
}

}  // namespace natgrad
