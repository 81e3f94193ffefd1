// The library's use of gRPC: one channel, request ids and retries. Not a public header.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "client/cpp/options.h"
#include "natgrad/v1/service.grpc.pb.h"

namespace natgrad::client {

using Stub = v1::NatgradService::Stub;

// Whether a call failed because the server could not be reached, or did not answer.
bool IsOutage(const absl::Status& status);

// A channel to one server, which a Client and its sessions share. Thread-safe.
class Connection {
 public:
  // Opens the channel, and checks with one call that a server answers and accepts the token.
  static absl::StatusOr<std::shared_ptr<Connection>> Open(const std::string& address,
                                                          ClientOptions options);

  Connection(std::string address, ClientOptions options, std::shared_ptr<grpc::Channel> channel);

  const ClientOptions& options() const { return options_; }

  // Gives the request an id if it can have one, and sends it until the server answers.
  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                Request request, const std::stop_token& cancel = {}) {
    if constexpr (requires { request.request_id(); }) request.set_request_id(NewRequestId());
    Response response;
    const Send send = [&](grpc::ClientContext* context) {
      return (stub_.*method)(context, request, &response);
    };
    NATGRAD_RETURN_IF_ERROR(Retry(send, options_.call_timeout, cancel));
    return response;
  }

  // Sends a request once, for an answer that is not worth more than `timeout`.
  template <typename Request, typename Response>
  absl::StatusOr<Response> CallOnce(grpc::Status (Stub::*method)(grpc::ClientContext*,
                                                                 const Request&, Response*),
                                    const Request& request, absl::Duration timeout,
                                    const std::stop_token& cancel = {}) {
    Response response;
    const Send send = [&](grpc::ClientContext* context) {
      return (stub_.*method)(context, request, &response);
    };
    NATGRAD_RETURN_IF_ERROR(Attempt(send, timeout, cancel));
    return response;
  }

  // As Call, for a request that may take minutes and is safe to repeat. The first attempt does not
  // count against the retry timeout, so an outage that begins late is still waited out.
  template <typename Request, typename Response>
  absl::StatusOr<Response> CallWithoutDeadline(grpc::Status (Stub::*method)(grpc::ClientContext*,
                                                                            const Request&,
                                                                            Response*),
                                               const Request& request) {
    Response response;
    const Send send = [&](grpc::ClientContext* context) {
      return (stub_.*method)(context, request, &response);
    };
    NATGRAD_RETURN_IF_ERROR(Retry(send, absl::InfiniteDuration(), {}));
    return response;
  }

  // Reads a stream to its end or to the first error of `visit`, with no deadline and no retry.
  template <typename Response, typename Method, typename Request>
  absl::Status Stream(Method method, const Request& request,
                      const std::function<absl::Status(const Response&)>& visit) {
    absl::Status visited;
    const Send send = [&](grpc::ClientContext* context) {
      const auto reader = (stub_.*method)(context, request);
      for (Response response; visited.ok() && reader->Read(&response);) visited = visit(response);
      if (!visited.ok()) context->TryCancel();
      return reader->Finish();
    };
    const absl::Status end = Attempt(send, absl::InfiniteDuration(), {});
    return visited.ok() ? end : visited;
  }

  // Passes on the bytes of an export, with no deadline. The request is sent again, as by Call, only
  // while no byte has been passed on.
  absl::Status Export(const v1::ExportTrialsRequest& request,
                      const std::function<absl::Status(std::string_view)>& write);

  void Close() { closed_.request_stop(); }

 private:
  using Send = std::function<grpc::Status(grpc::ClientContext*)>;

  static std::string NewRequestId();

  absl::Status Attempt(const Send& send, absl::Duration timeout, const std::stop_token& cancel);
  absl::Status Retry(const Send& send, absl::Duration attempt_timeout,
                     const std::stop_token& cancel);
  // Calls ClientOptions::on_outage if `status` begins or ends an outage.
  void NoteOutage(const absl::Status& status);

  const std::string address_;
  const ClientOptions options_;
  const std::shared_ptr<grpc::Channel> channel_;
  Stub stub_;
  std::stop_source closed_;
  std::atomic<bool> in_outage_ = false;
};

}  // namespace natgrad::client
