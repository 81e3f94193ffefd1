#include "server/http/gateway.h"

#include <re2/re2.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/access/catch_exceptions.h"
#include "server/access/tallied_call.h"
#include "server/http/binding.h"
#include "server/http/metrics.h"
#include "server/json/json.h"
#include "server/request/request_bytes.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

using UrlFields = std::vector<std::pair<std::string, std::string>>;

// An admitted HTTP call: everything that a route needs to build its request message.
struct Call {
  Gate& gate;
  std::string authorization;
  Caller caller;
  RequestBytes& body;
  UrlFields fields;  // From the path and the query.
  std::function<bool()> connected;
};

struct RouteHandler {
  Method method;
  std::function<absl::Status(const Call&, HttpResponse&)> answer;
};

absl::Status ReadBody(const HttpRequest& request, RequestBytes& body) {
  if (request.Header("content-type").starts_with("multipart/form-data")) {
    return FieldError("body", "must be JSON, not a form");
  }
  const std::string encoding = absl::AsciiStrToLower(request.Header("content-encoding"));
  const bool is_compressed = encoding == "gzip" || encoding == "deflate";
  if (!is_compressed && !encoding.empty() && encoding != "identity") {
    return FieldError("Content-Encoding", "must be gzip or deflate");
  }
  NATGRAD_RETURN_IF_ERROR(request.read_body(std::bind_front(&RequestBytes::Append, &body)));
  return is_compressed && !body.bytes().empty() ? body.Decompress() : absl::OkStatus();
}

template <typename Request>
absl::StatusOr<Request> Assemble(const Call& call) {
  Request request;
  google::protobuf::Message* in_body = &request;
  if constexpr (std::is_same_v<Request, v1::CreateSessionRequest> ||
                std::is_same_v<Request, v1::UpdateSessionRequest>) {
    in_body = request.mutable_session();
  }
  NATGRAD_RETURN_IF_ERROR(call.body.ConvertFromJson(*in_body->GetDescriptor()));
  NATGRAD_RETURN_IF_ERROR(call.body.ParseInto(*in_body));
  for (const auto& [path, text] : call.fields) {
    NATGRAD_RETURN_IF_ERROR(BindField(path, text, request));
  }
  return request;
}

template <typename Request, typename Response>
RouteHandler Unary(Method method, absl::StatusOr<Response> (Service::*serve)(Request)) {
  return {method, [serve](const Call& call, HttpResponse& response) {
            NATGRAD_ASSIGN_OR_RETURN(auto request, Assemble<std::remove_cvref_t<Request>>(call));
            NATGRAD_RETURN_IF_ERROR(call.caller.Allows(request));
            NATGRAD_ASSIGN_OR_RETURN(const Response answer, (call.caller.service().*serve)(
                                                                std::forward<Request>(request)));
            response.body = PrintJson(answer);
            return absl::OkStatus();
          }};
}

// Returns a function that checks whether the call's token is still valid, for a stream to use after
// `call` is gone.
std::function<absl::Status()> ConfirmationOf(const Call& call) {
  return std::bind_front(&Gate::Confirm, &call.gate, call.authorization, call.caller);
}

absl::Status AnswerFork(const Call& call, HttpResponse& response) {
  NATGRAD_ASSIGN_OR_RETURN(const auto request, Assemble<v1::ForkSessionRequest>(call));
  const StopCheck stop_check = [&call, confirm = ConfirmationOf(call)] {
    return call.connected() ? confirm() : absl::CancelledError("the client left");
  };
  NATGRAD_ASSIGN_OR_RETURN(const v1::ForkSessionResponse answer,
                           call.caller.service().ForkSession(request, stop_check));
  response.body = PrintJson(answer);
  return absl::OkStatus();
}

absl::Status StreamLines(const Call& call, HttpResponse& response) {
  NATGRAD_ASSIGN_OR_RETURN(const auto request, Assemble<v1::WatchSessionRequest>(call));
  NATGRAD_ASSIGN_OR_RETURN(const std::shared_ptr<WatchStream> stream,
                           call.caller.service().StreamSession(request));
  response.content_type = "application/x-ndjson";
  // Without this header, nginx would hold the lines back until they fill its buffer.
  response.headers["X-Accel-Buffering"] = "no";
  response.write_body = [stream, confirm = ConfirmationOf(call)](const BodySink& sink) {
    const WatchStream::Receiver receiver{
        .send = [&sink](const auto& message) { return sink.write(PrintJson(message)); },
        .connected = sink.connected,
        .admitted = confirm,
    };
    const absl::Status end = CatchExceptions([&] { return stream->Run(receiver); });
    if (absl::IsCancelled(end)) return false;
    return end.ok() || sink.write(PrintError(end, HttpStatusOf(end.code())));
  };
  return absl::OkStatus();
}

absl::Status AnswerCaller(const Call& call, HttpResponse& response) {
  NATGRAD_RETURN_IF_ERROR(Assemble<v1::GetCallerRequest>(call).status());
  response.body = PrintJson(call.caller.Describe());
  return absl::OkStatus();
}

absl::Status AnswerMetrics(const Call& call, HttpResponse& response) {
  response.content_type = "text/plain; version=0.0.4; charset=utf-8";
  response.body = MetricsText(call.gate.projects(), call.caller);
  return absl::OkStatus();
}

// After an error the final chunk is not sent, so that no client mistakes the file for complete.
absl::Status StreamBackup(const Call& call, HttpResponse& response) {
  NATGRAD_RETURN_IF_ERROR(Assemble<v1::BackupRequest>(call).status());
  NATGRAD_ASSIGN_OR_RETURN(const auto stream,
                           call.gate.projects().backups().Open(call.caller.scope()));
  response.content_type = "application/octet-stream";
  response.write_body = [stream, confirm = ConfirmationOf(call)](const BodySink& sink) {
    const absl::Status end = stream([&](std::string_view bytes) {
      return sink.write(bytes) ? confirm() : absl::CancelledError();
    });
    return end.ok();
  };
  return absl::OkStatus();
}

absl::Status StreamExport(const Call& call, HttpResponse& response) {
  NATGRAD_ASSIGN_OR_RETURN(const auto request, Assemble<v1::ExportTrialsRequest>(call));
  if (request.describe_columns()) {
    return FieldError("describe_columns", "needs gRPC, since the answer here is only the file");
  }
  NATGRAD_ASSIGN_OR_RETURN(const Exports::Stream stream,
                           call.gate.projects().OpenExport(*call.caller.project, request));
  const bool is_jsonl = request.format() == v1::EXPORT_FORMAT_JSONL;
  response.content_type = is_jsonl ? "application/x-ndjson" : "text/csv; charset=utf-8";
  response.headers["Content-Disposition"] =
      AttachmentNamed(request.session_id() + (is_jsonl ? ".jsonl" : ".csv"));
  response.write_body = [stream, confirm = ConfirmationOf(call)](const BodySink& sink) {
    const absl::Status end = stream([&](const v1::ExportTrialsResponse& message) {
      NATGRAD_RETURN_IF_ERROR(confirm());
      const bool went_out = message.data().empty() ? sink.connected() : sink.write(message.data());
      return went_out ? absl::OkStatus() : absl::CancelledError();
    });
    // The head has gone out, so the client learns only that the file broke off.
    if (!end.ok() && !absl::IsCancelled(end)) {
      spdlog::warn("an export broke off: {}", std::string(end.message()));
    }
    return end.ok();
  };
  return absl::OkStatus();
}

class Route {
 public:
  // In `path`, {field} stands for one segment that gives that field of the request.
  Route(std::string method, const std::string& path, RouteHandler answer)
      : method_(std::move(method)), pattern_(Pattern(path)), answer_(std::move(answer)) {}

  const std::string& method() const { return method_; }
  const std::string& pattern() const { return pattern_.pattern(); }
  const RouteHandler& answer() const { return answer_; }

  // Returns the fields in `path` if it matches. The path is matched before percent-decoding, so an
  // id may hold any character.
  std::optional<UrlFields> Match(const std::string& path) const {
    std::vector<re2::StringPiece> groups(fields_.size() + 1);
    if (!pattern_.Match(path, 0, path.size(), RE2::ANCHOR_BOTH, groups.data(), groups.size())) {
      return std::nullopt;
    }
    UrlFields fields;
    for (size_t i = 0; i < fields_.size(); ++i) {
      fields.emplace_back(fields_[i], PercentDecoded(std::string(groups[i + 1])));
    }
    return fields;
  }

 private:
  std::string Pattern(std::string path) {
    const RE2 placeholder(R"(\{([\w.]+)\})");
    std::string field;
    while (RE2::PartialMatch(path, placeholder, &field)) {
      fields_.push_back(field);
      RE2::Replace(&path, placeholder, "([^/]+)");
    }
    return path;
  }

  std::string method_;
  std::vector<std::string> fields_;
  RE2 pattern_;
  RouteHandler answer_;
};

// The first matching path wins. Routes with a verb come first, so that ":ask" is not read as the
// end of an id.
std::deque<Route> MakeRoutes() {
  const std::string session = "/v1/sessions/{session_id}";
  std::deque<Route> routes;
  routes.emplace_back("POST", session + ":tellAndAsk",
                      Unary(Method::kTellAndAsk, &Service::TellAndAsk));
  routes.emplace_back("POST", session + ":ask", Unary(Method::kAsk, &Service::Ask));
  routes.emplace_back("POST", session + ":tell", Unary(Method::kTell, &Service::Tell));
  routes.emplace_back("POST", session + ":reportMeasurements",
                      Unary(Method::kReportMeasurements, &Service::ReportMeasurements));
  routes.emplace_back("POST", session + ":renewLeases",
                      Unary(Method::kRenewLeases, &Service::RenewLeases));
  routes.emplace_back("POST", session + ":releaseLeases",
                      Unary(Method::kReleaseLeases, &Service::ReleaseLeases));
  routes.emplace_back("POST", session + ":analyze", Unary(Method::kAnalyze, &Service::Analyze));
  routes.emplace_back("POST", "/v1/sessions/{source_id}:fork",
                      RouteHandler{Method::kForkSession, AnswerFork});
  routes.emplace_back("GET", session + ":watch", RouteHandler{Method::kWatchSession, StreamLines});
  routes.emplace_back("POST", "/v1/sessions",
                      Unary(Method::kCreateSession, &Service::CreateSession));
  routes.emplace_back("GET", "/v1/sessions", Unary(Method::kListSessions, &Service::ListSessions));
  routes.emplace_back("GET", session, Unary(Method::kGetSession, &Service::GetSession));
  routes.emplace_back("PATCH", "/v1/sessions/{session.id}",
                      Unary(Method::kUpdateSession, &Service::UpdateSession));
  routes.emplace_back("DELETE", session, Unary(Method::kDeleteSession, &Service::DeleteSession));
  routes.emplace_back("GET", session + "/trials", Unary(Method::kListTrials, &Service::ListTrials));
  routes.emplace_back("GET", session + "/trials/{trial_id}",
                      Unary(Method::kGetTrial, &Service::GetTrial));
  routes.emplace_back("GET", session + "/trials:export",
                      RouteHandler{Method::kExportTrials, StreamExport});
  routes.emplace_back("POST", session + "/trials:import",
                      Unary(Method::kImportTrials, &Service::ImportTrials));
  routes.emplace_back("POST", session + "/trials:enqueue",
                      Unary(Method::kEnqueueTrials, &Service::EnqueueTrials));
  routes.emplace_back("POST", session + "/trials:retract",
                      Unary(Method::kRetractTrials, &Service::RetractTrials));
  routes.emplace_back("GET", session + "/distribution",
                      Unary(Method::kGetDistribution, &Service::GetDistribution));
  routes.emplace_back("GET", session + "/overview",
                      Unary(Method::kGetOverview, &Service::GetOverview));
  routes.emplace_back("GET", session + "/curves", Unary(Method::kGetCurves, &Service::GetCurves));
  routes.emplace_back("GET", session + "/uncertainty",
                      Unary(Method::kGetUncertainty, &Service::GetUncertainty));
  routes.emplace_back("GET", session + "/front", Unary(Method::kGetFront, &Service::GetFront));
  routes.emplace_back("GET", session + "/importance",
                      Unary(Method::kGetImportance, &Service::GetImportance));
  routes.emplace_back("POST", session + "/importance",
                      Unary(Method::kGetImportance, &Service::GetImportance));
  routes.emplace_back("GET", session + "/report", Unary(Method::kGetReport, &Service::GetReport));
  routes.emplace_back("POST", "/v1:analyze", Unary(Method::kAnalyze, &Service::Analyze));
  routes.emplace_back("GET", "/v1/caller", RouteHandler{Method::kGetCaller, AnswerCaller});
  routes.emplace_back("GET", "/metrics", RouteHandler{Method::kMetrics, AnswerMetrics});
  routes.emplace_back("GET", "/v1:backup", RouteHandler{Method::kBackup, StreamBackup});
  return routes;
}

HttpResponse AdmitAndAnswer(Gate& gate, RequestMemory& memory, const RouteHandler& answerer,
                            UrlFields fields, const HttpRequest& request) {
  RequestBytes body(memory, "body", kMaxRequestBytes);
  Call call{.gate = gate,
            .authorization = request.Header("authorization"),
            .body = body,
            .fields = std::move(fields),
            .connected = request.connected};
  HttpResponse response;
  const absl::Status status =
      TalliedCall(gate, call.authorization, answerer.method, [&](const Caller& caller) {
        call.caller = caller;
        // Some programs send a body with every GET, and it has no meaning.
        if (request.method != "GET") NATGRAD_RETURN_IF_ERROR(ReadBody(request, body));
        return answerer.answer(call, response);
      });
  if (!status.ok()) return Refusal(status);
  return response;
}

}  // namespace

HttpResponse AnswerApi(Gate& gate, RequestMemory& memory, const HttpRequest& request) {
  static const std::deque<Route> routes = MakeRoutes();
  const std::string path = request.path();
  std::vector<std::string> allowed;
  const Route* matched = nullptr;
  for (const Route& route : routes) {
    if (matched != nullptr && route.pattern() != matched->pattern()) continue;
    std::optional<UrlFields> fields = route.Match(path);
    if (!fields) continue;
    matched = &route;
    if (route.method() != request.method) {
      allowed.push_back(route.method());
      continue;
    }
    std::ranges::move(QueryOf(request.target), std::back_inserter(*fields));
    return AdmitAndAnswer(gate, memory, route.answer(), *std::move(fields), request);
  }
  const std::string shown = absl::CHexEscape(path.substr(0, 300));
  if (allowed.empty()) return Refusal(absl::NotFoundError(shown + " is not a route"));
  const std::string methods = absl::StrJoin(allowed, ", ");
  HttpResponse refusal =
      Refusal(absl::UnimplementedError(absl::StrCat(shown, " takes only ", methods)), 405);
  refusal.headers["Allow"] = methods;
  return refusal;
}

}  // namespace natgrad::server
