#include "server/records/stored_records.h"

#include <re2/re2.h>

#include <vector>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/support/stable_hash.h"

namespace natgrad::server {
namespace {

// Storage format 1 kept only the reason's text, so the kind has to be read from the fixed wording
// that its server and its worker wrote.
v1::FailureKind FailureKindInFormat1(const std::string& reason) {
  static const RE2 not_finite(
      R"(\A(?:the value|constraints\[\d+\]|metrics\[".*"\]|".*") is -?(?:nan|inf)(?:\n|\z))");
  return RE2::PartialMatch(reason, not_finite) ? v1::FAILURE_KIND_NOT_FINITE
                                               : v1::FAILURE_KIND_REPORTED;
}

absl::Status FromNewerRelease(const std::string& what) {
  return absl::FailedPreconditionError(absl::StrCat(
      "the session was stored by a newer natgrad and needs one: this one does not know ", what));
}

absl::Status RequireKnownValues(const google::protobuf::Message& record,
                                const google::protobuf::FieldDescriptor& field) {
  const google::protobuf::Reflection& reflection = *record.GetReflection();
  if (field.enum_type() != nullptr && !field.is_repeated()) {
    const int number = reflection.GetEnumValue(record, &field);
    if (field.enum_type()->FindValueByNumber(number) != nullptr) return absl::OkStatus();
    return FromNewerRelease(absl::StrCat("value ", number, " of ", field.full_name()));
  }
  if (field.message_type() == nullptr) return absl::OkStatus();
  if (!field.is_repeated()) return RequireKnownFields(reflection.GetMessage(record, &field));
  for (int i = 0; i < reflection.FieldSize(record, &field); ++i) {
    NATGRAD_RETURN_IF_ERROR(RequireKnownFields(reflection.GetRepeatedMessage(record, &field, i)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<storage::TrialRecord> ParseTrialRecord(const std::string& bytes) {
  NATGRAD_ASSIGN_OR_RETURN(auto record, ParseStored<storage::TrialRecord>(bytes));
  v1::Trial& trial = *record.mutable_trial();
  if (trial.state() == v1::TRIAL_STATE_FAILED &&
      trial.failure_kind() == v1::FAILURE_KIND_UNSPECIFIED) {
    trial.set_failure_kind(FailureKindInFormat1(trial.reason()));
  }
  return record;
}

absl::Status RequireKnownFields(const google::protobuf::Message& record) {
  const google::protobuf::Reflection& reflection = *record.GetReflection();
  if (const auto& unknown = reflection.GetUnknownFields(record); !unknown.empty()) {
    return FromNewerRelease(
        absl::StrCat("field ", unknown.field(0).number(), " of ", record.GetTypeName()));
  }
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(record, &fields);
  for (const google::protobuf::FieldDescriptor* field : fields) {
    NATGRAD_RETURN_IF_ERROR(RequireKnownValues(record, *field));
  }
  return absl::OkStatus();
}

std::string UidOf(const storage::Definition& definition) {
  const google::protobuf::Timestamp& created = definition.create_time();
  const uint64_t hash =
      CombineHash(CombineHash(definition.salt(), created.seconds()), created.nanos());
  return absl::StrCat(absl::Hex(hash, absl::kZeroPad16));
}

absl::Status RequireSameUid(const std::string& uid, const std::string& asked) {
  if (asked.empty() || asked == uid) return absl::OkStatus();
  return FieldError("session_uid", "the session was deleted, and another now has its name",
                    absl::StatusCode::kNotFound);
}

}  // namespace natgrad::server
