// Takes a request from its raw bytes to a parsed message, for both gRPC and HTTP.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "server/request/request_memory.h"

namespace natgrad::server {

// The bytes of one request. Each step enforces the limits on a request, and reserves memory before
// using it. The reservation also covers the parsed message, so keep this object as long as the
// message.
class RequestBytes {
 public:
  // `name` is what errors call the whole request, such as "body".
  RequestBytes(RequestMemory& memory, const char* name, size_t max_bytes)
      : reservation_(memory), name_(name), max_bytes_(max_bytes) {}

  std::string_view bytes() const { return bytes_; }

  // Adds a piece of a request that is still arriving.
  absl::Status Append(std::string_view piece);
  // Adds a piece of a request that has arrived whole in another buffer. That buffer's
  // `source_bytes` are reserved too.
  absl::Status AppendFrom(size_t source_bytes, std::string_view piece);

  // Replaces gzip or zlib data by its decompressed contents.
  absl::Status Decompress();

  // Replaces JSON by the wire format of a message of this type.
  absl::Status ConvertFromJson(const google::protobuf::Descriptor& type);

  // Checks the wire format, builds the message, and frees the bytes.
  absl::Status ParseInto(google::protobuf::Message& message);

 private:
  absl::Status Add(std::string_view piece, size_t other_bytes, RequestMemory::Stage stage);

  RequestMemory::Reservation reservation_;
  const char* name_;
  const size_t max_bytes_;
  std::string bytes_;
};

}  // namespace natgrad::server
