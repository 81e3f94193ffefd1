#include "client/worker/result/gradient.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "client/cpp/trial.h"
#include "proto/layout/value_layout.h"

namespace natgrad::worker {
namespace {

size_t CountDerivatives(const v1::Parameter& parameter) {
  if (!IsContinuous(parameter)) return 0;
  const ValueLayout layout = LayoutOf(parameter);
  return std::max<int64_t>(layout.rows, 1) * std::max<int64_t>(layout.columns, 1);
}

}  // namespace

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
