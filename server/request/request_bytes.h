#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "server/request/request_memory.h"

namespace natgrad::server {

// The bytes of one request, on their way to a message. Each step keeps within the limits of a
// request, and reserves memory before it takes any. Keep this object as long as the message.
class RequestBytes {
 public:
  // `name` stands for the whole request in errors, such as "body".
  RequestBytes(RequestMemory& memory, const char* name) : reservation_(memory), name_(name) {}

  std::string_view bytes() const { return bytes_; }

  absl::Status Append(std::string_view piece);

  // Replaces bytes in the format of gzip or zlib by what they hold.
  absl::Status Decompress();

  // Replaces JSON by the wire format of a message of this type.
  absl::Status ConvertFromJson(const google::protobuf::Descriptor& type);

  // Checks the wire format, builds the message, and frees the bytes.
  absl::Status ParseInto(google::protobuf::Message& message);

 private:
  absl::Status AppendBeside(size_t other_bytes, std::string_view piece);

  RequestMemory::Reservation reservation_;
  const char* name_;
  std::string bytes_;
};

}  // namespace natgrad::server
