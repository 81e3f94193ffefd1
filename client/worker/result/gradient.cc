#include "client/worker/result/gradient.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "client/cpp/trial.h"
#include "client/worker/input/forms.h"

namespace natgrad::worker {
namespace {

size_t CountDerivatives(const v1::Parameter& parameter) {
  if (!IsContinuous(parameter)) return 0;
  const Shape shape = ShapeOf(parameter);
  return std::max<int64_t>(shape.rows, 1) * std::max<int64_t>(shape.columns, 1);
}

}  // namespace

bool IsContinuous(const v1::Parameter& parameter) {
  const v1::Real& real = parameter.real();
  if (parameter.has_real()) {
    return !real.has_step() && real.values().empty() && real.series() == v1::SERIES_UNSPECIFIED;
  }
  return ShapeOf(parameter).rows > 0 && !parameter.has_spins() && !parameter.has_bits();
}

std::vector<std::string> ContinuousNames(const v1::Spec& spec) {
  std::vector<std::string> names;
  for (const v1::Parameter& parameter : spec.parameters()) {
    if (IsContinuous(parameter)) names.push_back(parameter.name());
  }
  return names;
}

absl::Status SetGradient(const v1::Spec& spec, std::span<const double> derivatives,
                         v1::Result& result) {
  size_t expected = 0;
  for (const v1::Parameter& parameter : spec.parameters()) expected += CountDerivatives(parameter);
  if (derivatives.size() != expected) {
    return absl::InvalidArgumentError(absl::StrCat("the gradient has ", derivatives.size(),
                                                   " numbers for ", expected,
                                                   " continuous variables"));
  }
  if (!std::ranges::all_of(derivatives, [](double number) { return std::isfinite(number); })) {
    return absl::InvalidArgumentError("the gradient is not finite");
  }
  for (const v1::Parameter& parameter : spec.parameters()) {
    const size_t count = CountDerivatives(parameter);
    if (count == 0) continue;
    if (parameter.has_real()) {
      client::AddDerivative(result, parameter.name(), derivatives.front());
    } else {
      client::AddDerivatives(result, parameter.name(), derivatives.first(count));
    }
    derivatives = derivatives.subspan(count);
  }
  return absl::OkStatus();
}

}  // namespace natgrad::worker
