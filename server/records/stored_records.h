// Turns stored bytes into records, in the shape that this release gives them.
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

// A failed trial of storage format 1 gets its kind of failure.
absl::StatusOr<storage::TrialRecord> ParseTrialRecord(const std::string& bytes);

// FAILED_PRECONDITION if the record has a field or an enum value from a newer release. Going on
// without it would search another problem than the one that was stated.
absl::Status RequireKnownFields(const google::protobuf::Message& record);

// Session.uid.
std::string UidOf(const storage::Definition& definition);

}  // namespace natgrad::server
