#include "server/rpc/raw_service.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include <vector>

#include "base/status_macros.h"
#include "server/rpc/status.h"

namespace natgrad::server {
namespace {

using grpc::ByteBuffer;
using grpc::internal::RpcMethod;

// Whether the message is gzip or zlib data. gRPC's own decompression is turned off because it has
// no size limit, and gRPC then does not say which messages are compressed. The first byte tells: in
// a plain request 0x1f is not a valid tag, and 0x78 is the tag of an integer field number 15, which
// no request has.
bool IsCompressed(std::string_view message) {
  return message.starts_with('\x1f') || message.starts_with('\x78');
}

bool Serialize(const google::protobuf::Message& message, ByteBuffer& bytes) {
  bool owned = false;
  return grpc::SerializationTraits<google::protobuf::Message>::Serialize(message, &bytes, &owned)
      .ok();
}

}  // namespace

std::string_view RawCall::authorization() const {
  const auto found = context_.client_metadata().find("authorization");
  if (found == context_.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

absl::Status RawCall::Receive(size_t max_bytes, google::protobuf::Message& request) {
  std::vector<grpc::Slice> pieces;
  size_t size = 0;
  {
    Arrivals::Wait wait(arrivals_, context_, max_bytes);
    ByteBuffer message;
    if (!reader_.Read(&message) || !message.Dump(&pieces).ok()) {
      return absl::CancelledError("the request did not arrive");
    }
    size = message.Length();
    wait.NoteArrival(size);
  }
  RequestBytes& bytes = bytes_.emplace(memory_, "request", max_bytes);
  for (grpc::Slice& piece : pieces) {
    NATGRAD_RETURN_IF_ERROR(
        bytes.AppendFrom(size, {reinterpret_cast<const char*>(piece.begin()), piece.size()}));
    piece = grpc::Slice();
  }
  if (IsCompressed(bytes.bytes())) NATGRAD_RETURN_IF_ERROR(bytes.Decompress());
  return bytes.ParseInto(request);
}

void RawService::AddUnary(const std::string& method, Handler handler) {
  const auto serve = [handler = std::move(handler)](RawService* self, grpc::ServerContext* context,
                                                    grpc::ServerReader<ByteBuffer>* reader,
                                                    ByteBuffer* answer) {
    RawCall call(*context, *reader, self->arrivals_, self->memory_);
    return ToGrpcStatus(
        handler(call, [answer](const auto& message) { return Serialize(message, *answer); }));
  };
  Add(method, RpcMethod::CLIENT_STREAMING,
      new grpc::internal::ClientStreamingHandler<RawService, ByteBuffer, ByteBuffer>(serve, this));
}

void RawService::AddStreaming(const std::string& method, Handler handler) {
  const auto serve = [handler = std::move(handler)](
                         RawService* self, grpc::ServerContext* context,
                         grpc::ServerReaderWriter<ByteBuffer, ByteBuffer>* stream) {
    RawCall call(*context, *stream, self->arrivals_, self->memory_);
    return ToGrpcStatus(handler(call, [stream](const auto& message) {
      ByteBuffer bytes;
      return Serialize(message, bytes) && stream->Write(bytes);
    }));
  };
  Add(method, RpcMethod::BIDI_STREAMING,
      new grpc::internal::BidiStreamingHandler<RawService, ByteBuffer, ByteBuffer>(serve, this));
}

void RawService::Add(const std::string& method, RpcMethod::RpcType type,
                     grpc::internal::MethodHandler* handler) {
  paths_.push_back("/" + full_name_ + "/" + method);
  AddMethod(new grpc::internal::RpcServiceMethod(paths_.back().c_str(), type, handler));
}

}  // namespace natgrad::server
