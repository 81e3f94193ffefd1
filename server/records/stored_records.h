// Parses stored bytes into messages, and deals with those that other releases wrote.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "server/records/records.pb.h"

namespace natgrad::server {

template <typename Message>
absl::StatusOr<Message> ParseStored(const std::string& bytes) {
  Message message;
  if (message.ParseFromString(bytes)) return message;
  return absl::DataLossError(absl::StrCat("a stored ", message.GetTypeName(), " is damaged"));
}

// Like ParseStored, but fills in the kind of failure, which storage format 1 did not keep.
absl::StatusOr<storage::TrialRecord> ParseTrialRecord(const std::string& bytes);

// Returns FAILED_PRECONDITION if the record has a field or an enum value from a newer release.
// Ignoring that field would mean searching another problem than the one that the user stated.
absl::Status RequireKnownFields(const google::protobuf::Message& record);

// Returns the session's Session.uid.
std::string UidOf(const storage::Definition& definition);

// Returns NOT_FOUND, with the field "session_uid", unless `asked` is empty or equals `uid`.
absl::Status RequireSameUid(const std::string& uid, const std::string& asked);

}  // namespace natgrad::server
