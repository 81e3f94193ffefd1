// The orders in which trials are listed and exported.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/trial.pb.h"
#include "server/query/listing/trial_field.h"
#include "server/store/store.h"

namespace natgrad::server {

// Where a trial stands in an order. Trials go by group, within a group by value, and then by id.
struct SortKey {
  // The group of the trials that lack the field, which come last in both directions.
  static constexpr int kLacksField = 1'000;

  int group = 0;
  FieldValue value = 0.0;
  int64_t id = 0;
};

class TrialOrder {
 public:
  // `text` is a field of a trial or "best", which " desc" may follow. The order "best" puts the
  // feasible trials first, from the best value on, and then the infeasible ones, from the nearest
  // to its limits on. Later objectives break ties in the value. Errors name the field "order_by".
  static absl::StatusOr<TrialOrder> Parse(const std::string& text, StoreReader& store,
                                          const SessionRow& session);

  // Whether the order is that of the ids, in which a store lists trials without sorting.
  bool by_id() const { return by_id_; }
  bool descending() const { return descending_; }

  SortKey KeyOf(const v1::Trial& trial) const { return key_of_(trial); }
  bool Precedes(const SortKey& left, const SortKey& right) const;

 private:
  TrialOrder() = default;

  std::function<SortKey(const v1::Trial&)> key_of_;
  bool by_id_ = false;
  bool descending_ = false;
};

}  // namespace natgrad::server
