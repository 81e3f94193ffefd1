#include "core/wrappers/without_residuals.h"

#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

class ResidualFilter final : public ForwardingOptimizer {
 public:
  using ForwardingOptimizer::ForwardingOptimizer;

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    if (outcome.residuals.empty() && outcome.pieces.empty()) {
      return inner().Observe(ticket, point, outcome);
    }
    inner().Observe(ticket, point, outcome.WithoutResiduals());
  }

  void Import(const Point& point, const Outcome& outcome) override {
    inner().Import(point, outcome.WithoutResiduals());
  }
};

}  // namespace

std::unique_ptr<Optimizer> WithoutResiduals(std::unique_ptr<Optimizer> inner) {
  return std::make_unique<ResidualFilter>(std::move(inner));
}

}  // namespace natgrad
