#include "server/query/listing/session_order.h"

#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/query/listing/order_text.h"
#include "server/records/stored_records.h"
#include "server/spec/proto_time.h"

namespace natgrad::server {
namespace {

// A double holds this count exactly.
double MicrosecondsOf(const google::protobuf::Timestamp& time) {
  return static_cast<double>(absl::ToUnixMicros(FromProto(time)));
}

}  // namespace

std::string SessionSortKey::Place() const {
  return absl::StrCat(number ? absl::StrFormat("%.17g", *number) : "", " ", id);
}

absl::StatusOr<SessionSortKey> SessionSortKey::OfPlace(const std::string& place) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(place, absl::MaxSplits(' ', 1));
  SessionSortKey key{.id = parts.second};
  if (!parts.first.empty() && !absl::SimpleAtod(parts.first, &key.number.emplace())) {
    return FieldError("page_token", "is damaged");
  }
  return key;
}

absl::StatusOr<SessionOrder> SessionOrder::Parse(const std::string& text) {
  static const std::map<std::string, Field> fields = {{"id", Field::kId},
                                                      {"state", Field::kState},
                                                      {"create_time", Field::kCreateTime},
                                                      {"update_time", Field::kUpdateTime},
                                                      {"evaluations", Field::kEvaluations},
                                                      {"value", Field::kValue}};
  NATGRAD_ASSIGN_OR_RETURN(const OrderText parsed, OrderText::Parse(text));
  const auto field = fields.find(absl::AsciiStrToLower(parsed.field));
  if (field != fields.end()) return SessionOrder(field->second, parsed.descending);
  return FieldError("order_by", absl::StrCat("cannot order sessions by \"", parsed.field,
                                             "\", only by id, state, create_time, update_time, "
                                             "evaluations or value"));
}

absl::StatusOr<SessionSortKey> SessionOrder::KeyOf(const SessionRow& row,
                                                   const storage::SessionStatus& status) const {
  const v1::Progress& progress = status.progress();
  SessionSortKey key{.id = row.id};
  switch (field_) {
    case Field::kId:
      break;
    case Field::kState:
      key.number = static_cast<double>(progress.state());
      break;
    case Field::kCreateTime: {
      NATGRAD_ASSIGN_OR_RETURN(const auto definition,
                               ParseStored<storage::Definition>(row.definition));
      key.number = MicrosecondsOf(definition.create_time());
      break;
    }
    case Field::kUpdateTime:
      key.number = MicrosecondsOf(status.update_time());
      break;
    case Field::kEvaluations:
      key.number = static_cast<double>(progress.evaluations());
      break;
    case Field::kValue:
      if (progress.has_best_value()) key.number = progress.best_value();
      break;
  }
  return key;
}

bool SessionOrder::Precedes(const SessionSortKey& left, const SessionSortKey& right) const {
  if (field_ == Field::kId && descending_) return right.id < left.id;
  if (left.number == right.number) return left.id < right.id;
  if (!left.number || !right.number) return left.number.has_value();
  return descending_ ? *right.number < *left.number : *left.number < *right.number;
}

}  // namespace natgrad::server
