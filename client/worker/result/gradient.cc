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

std::vector<std::string> ContinuousNames(const v1::Spec& spec, const v1::Trial& trial) {
  std::vector<std::string> names;
  for (const v1::Parameter& parameter : spec.parameters()) {
    if (IsContinuous(parameter) && trial.params().contains(parameter.name())) {
      names.push_back(parameter.name());
    }
  }
  return names;
}

absl::Status SetGradient(const v1::Spec& spec, const v1::Trial& trial,
                         std::span<const double> derivatives, v1::Result& result) {
  size_t all = 0;
  size_t active = 0;
  for (const v1::Parameter& parameter : spec.parameters()) {
    all += CountDerivatives(parameter);
    if (trial.params().contains(parameter.name())) active += CountDerivatives(parameter);
  }
  const bool lists_inactive = derivatives.size() == all;
  if (!lists_inactive && derivatives.size() != active) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the gradient has ", derivatives.size(), " numbers for ", all, " continuous variables",
        active < all ? absl::StrCat(", of which ", active, " are active") : ""));
  }
  for (const v1::Parameter& parameter : spec.parameters()) {
    const bool is_active = trial.params().contains(parameter.name());
    const auto own =
        derivatives.first(is_active || lists_inactive ? CountDerivatives(parameter) : 0);
    derivatives = derivatives.subspan(own.size());
    if (!is_active || own.empty()) continue;
    if (!std::ranges::all_of(own, [](double number) { return std::isfinite(number); })) {
      return absl::InvalidArgumentError("the gradient is not finite");
    }
    if (parameter.has_real()) {
      client::AddDerivative(result, parameter.name(), own.front());
    } else {
      client::AddDerivatives(result, parameter.name(), own);
    }
  }
  return absl::OkStatus();
}

}  // namespace natgrad::worker
