// The orders in which sessions are listed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/records/records.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// Where a session stands in an order.
struct SessionSortKey {
  // These turn a key into the place in a page token, and back.
  std::string Place() const;
  static absl::StatusOr<SessionSortKey> OfPlace(const std::string& place);

  // Nothing if the session lacks the field, as all do in the order by id.
  std::optional<double> number;
  std::string id;
};

class SessionOrder {
 public:
  // `text` is as ListSessionsRequest.order_by. Errors name that field.
  static absl::StatusOr<SessionOrder> Parse(const std::string& text);

  // Whether a store lists sessions in this order.
  bool is_stored_order() const { return field_ == Field::kId && !descending_; }

  absl::StatusOr<SessionSortKey> KeyOf(const SessionRow& row,
                                       const storage::SessionStatus& status) const;

  // Sessions that lack the field come last in both directions, and ties go by id.
  bool Precedes(const SessionSortKey& left, const SessionSortKey& right) const;

 private:
  enum class Field : uint8_t { kId, kState, kCreateTime, kUpdateTime, kEvaluations, kValue };

  SessionOrder(Field field, bool descending) : field_(field), descending_(descending) {}

  Field field_;
  bool descending_;
};

}  // namespace natgrad::server
