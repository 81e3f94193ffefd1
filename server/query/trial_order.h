// The orders in which trials are listed.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "natgrad/v1/trial.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// None: the trial lacks it. Never NaN.
using SortKey = std::optional<std::variant<double, std::string>>;

struct TrialOrder {
  // Null: by id.
  std::function<SortKey(const v1::Trial&)> key;
  bool descending = false;
};

// An error names the field "order_by".
absl::StatusOr<TrialOrder> ParseTrialOrder(const std::string& text, const SessionRow& session);

}  // namespace natgrad::server
