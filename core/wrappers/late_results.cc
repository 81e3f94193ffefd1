#include "core/wrappers/late_results.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/support/archive.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

class LateResults final : public ForwardingOptimizer {
 public:
  using ForwardingOptimizer::ForwardingOptimizer;

  std::optional<Point> Propose(Ticket ticket) override {
    std::optional<Point> point = inner().Propose(ticket);
    if (point) in_flight_.insert(ticket);
    return point;
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    if (in_flight_.erase(ticket) == 0) return inner().Import(point, outcome);
    inner().Observe(ticket, point, outcome);
  }

  void Withdraw(Ticket ticket) override {
    if (in_flight_.erase(ticket) > 0) inner().Withdraw(ticket);
  }

  void Transfer(Archive& archive) override { archive(in_flight_, inner()); }

 private:
  absl::flat_hash_set<Ticket> in_flight_;
};

}  // namespace

std::unique_ptr<Optimizer> WithLateResults(std::unique_ptr<Optimizer> inner) {
  return std::make_unique<LateResults>(std::move(inner));
}

}  // namespace natgrad
