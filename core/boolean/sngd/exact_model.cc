#include "core/boolean/sngd/exact_model.h"

#include <cmath>
#include <utility>

#include "core/archive.h"
#include "core/boolean/spin_coding.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

class LastingExactModel final : public ForwardingOptimizer {
 public:
  LastingExactModel(std::unique_ptr<Optimizer> inner, Space space)
      : ForwardingOptimizer(std::move(inner)), space_(std::move(space)) {}

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    if (++results_ % GenerationSize() == 0) model_ = Describe().model.value_or(LearnedModel());
    model_.exact = model_.exact && Reproduces(model_, SpinsOf(space_, point), outcome);
    inner().Observe(ticket, point, outcome);
  }

  Distribution Describe() const override {
    Distribution distribution = inner().Describe();
    if (model_.exact && !(distribution.model && distribution.model->exact)) {
      distribution.model = model_;
    }
    return distribution;
  }

  void Transfer(Archive& archive) override {
    TransferModel(archive, model_);
    archive(results_, inner());
  }

 private:
  const Space space_;
  LearnedModel model_;
  int64_t results_ = 0;
};

}  // namespace

bool Reproduces(const LearnedModel& model, const SpinVector& spins, const Outcome& outcome) {
  double deviation = 0;
  for (const Term& term : model.polynomial) {
    if (!term.monomial.empty()) deviation = std::hypot(deviation, term.coefficient);
  }
  return outcome.feasible() &&
         std::abs(Evaluate(model.polynomial, spins) - outcome.value) <= kExactTolerance * deviation;
}

void TransferModel(Archive& archive, LearnedModel& model) {
  archive(model.polynomial, model.of_ranks, model.exact, model.results, model.held_out_r2,
          model.held_out_rank_correlation);
}

std::unique_ptr<Optimizer> WithLastingExactModel(std::unique_ptr<Optimizer> inner, Space space) {
  return std::make_unique<LastingExactModel>(std::move(inner), std::move(space));
}

}  // namespace natgrad
