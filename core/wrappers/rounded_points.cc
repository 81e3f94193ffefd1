#include "core/wrappers/rounded_points.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/support/archive.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

class RoundedPoints final : public ForwardingOptimizer {
 public:
  RoundedPoints(std::unique_ptr<Optimizer> inner, RoundingGrids grids)
      : ForwardingOptimizer(std::move(inner)), grids_(std::move(grids)) {}

  std::optional<Point> Propose(Ticket ticket) override {
    std::optional<Point> point = inner().Propose(ticket);
    if (!point) return std::nullopt;
    unrounded_[ticket] = *point;
    RoundToGrids(grids_, *point);
    return point;
  }

  void Observe(Ticket ticket, const Point& /*point*/, const Outcome& outcome) override {
    if (const auto flight = unrounded_.extract(ticket)) {
      inner().Observe(ticket, flight.mapped(), outcome);
    }
  }

  void Withdraw(Ticket ticket) override {
    unrounded_.erase(ticket);
    inner().Withdraw(ticket);
  }

  void Transfer(Archive& archive) override { archive(unrounded_, inner()); }

 private:
  const RoundingGrids grids_;
  absl::flat_hash_map<Ticket, Point> unrounded_;  // Each point in flight, as it was proposed.
};

}  // namespace

std::unique_ptr<Optimizer> WithRoundedPoints(std::unique_ptr<Optimizer> inner,
                                             RoundingGrids grids) {
  if (grids.empty()) return inner;
  return std::make_unique<RoundedPoints>(std::move(inner), std::move(grids));
}

}  // namespace natgrad
