// Lets gRPC handlers check the caller and the limits before a request is read or parsed.
#pragma once

#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/method_handler.h>

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "server/request/request_bytes.h"
#include "server/rpc/arrivals.h"

namespace natgrad::server {

// A call whose message has not been read yet.
class RawCall {
 public:
  RawCall(grpc::ServerContext& context, grpc::internal::ReaderInterface<grpc::ByteBuffer>& reader,
          Arrivals& arrivals, RequestMemory& memory)
      : context_(context), reader_(reader), arrivals_(arrivals), memory_(memory) {}

  grpc::ServerContext& context() const { return context_; }

  // The value of the "authorization" header, or empty.
  std::string_view authorization() const;

  // Waits for the message, checks it against the limits of a request, and only then builds it.
  absl::Status Receive(size_t max_bytes, google::protobuf::Message& request);

 private:
  grpc::ServerContext& context_;
  grpc::internal::ReaderInterface<grpc::ByteBuffer>& reader_;
  Arrivals& arrivals_;
  RequestMemory& memory_;
  std::optional<RequestBytes> bytes_;
};

// A gRPC service whose handlers begin before their message is read. A generated service would read
// and parse any caller's message first. Each method is declared to gRPC as taking a stream, which
// looks the same to clients.
//
// Each call has a thread of its own, so it may wait for its session or for the disk.
class RawService : public grpc::Service {
 public:
  // Returns whether the message went out.
  using Send = std::function<bool(const google::protobuf::Message&)>;
  using Handler = std::function<absl::Status(RawCall&, const Send&)>;

  RawService(std::string full_name, Arrivals& arrivals, RequestMemory& memory)
      : full_name_(std::move(full_name)), arrivals_(arrivals), memory_(memory) {}

  // The handler sends one answer, which goes out together with its status.
  void AddUnary(const std::string& method, Handler handler);
  void AddStreaming(const std::string& method, Handler handler);

 private:
  void Add(const std::string& method, grpc::internal::RpcMethod::RpcType type,
           grpc::internal::MethodHandler* handler);

  const std::string full_name_;
  Arrivals& arrivals_;
  RequestMemory& memory_;
  std::deque<std::string> paths_;  // gRPC keeps pointers to them.
};

}  // namespace natgrad::server
