#include "core/boolean/exact_model.h"

#include <algorithm>
#include <cmath>

namespace natgrad {
namespace {

// Four digits of the best value.
constexpr double kBestValueTolerance = 1e-4;
// A share of the model's standard deviation. It allows for the fit's own rounding when the best
// value is zero.
constexpr double kFitTolerance = 1e-9;

}  // namespace

ExactTolerance::ExactTolerance(const Polynomial& model) {
  for (const Term& term : model) {
    if (!term.monomial.empty()) deviation_ = std::hypot(deviation_, term.coefficient);
  }
}

double ExactTolerance::of_best(double value) const {
  return std::min(of_any_result(),
                  kBestValueTolerance * std::abs(value) + kFitTolerance * deviation_);
}

void TransferModel(Archive& archive, LearnedModel& model) {
  archive(model.polynomial, model.of_ranks, model.exact, model.results, model.held_out_r2,
          model.held_out_rank_correlation);
}

}  // namespace natgrad
