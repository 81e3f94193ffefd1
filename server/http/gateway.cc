#include "server/http/gateway.h"

#include <re2/re2.h>

#include <deque>
#include <functional>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/access/tallied_call.h"
#include "server/http/binding.h"
#include "server/http/exchange.h"
#include "server/http/metrics.h"
#include "server/json/json.h"

namespace natgrad::server {
namespace {

// What a route has to make its request from.
struct Call {
  Gate& gate;
  std::string authorization;
  Pass pass;
  std::string body;
  httplib::Params fields;  // From the path and the query.
};

struct Answerer {
  Method method;
  std::function<absl::Status(const Call&, httplib::Response&)> answer;
};

template <typename Request>
absl::StatusOr<Request> Assemble(const Call& call) {
  Request request;
  if constexpr (requires { request.mutable_session(); }) {
    NATGRAD_RETURN_IF_ERROR(ParseJson(call.body, *request.mutable_session()));
  } else {
    NATGRAD_RETURN_IF_ERROR(ParseJson(call.body, request));
  }
  for (const auto& [path, text] : call.fields) {
    NATGRAD_RETURN_IF_ERROR(BindField(path, text, request));
  }
  return request;
}

template <typename Request, typename Response>
Answerer Unary(Method method, absl::StatusOr<Response> (Service::*serve)(const Request&)) {
  return {method, [serve](const Call& call, httplib::Response& response) {
            NATGRAD_ASSIGN_OR_RETURN(const Request request, Assemble<Request>(call));
            NATGRAD_RETURN_IF_ERROR(call.pass.Allows(request));
            NATGRAD_ASSIGN_OR_RETURN(const Response answer, (call.pass.service().*serve)(request));
            response.set_content(PrintJson(answer), kJsonType);
            return absl::OkStatus();
          }};
}

absl::Status StreamLines(const Call& call, httplib::Response& response) {
  NATGRAD_ASSIGN_OR_RETURN(const auto request, Assemble<v1::WatchSessionRequest>(call));
  NATGRAD_ASSIGN_OR_RETURN(const std::shared_ptr<WatchStream> stream,
                           call.pass.service().StreamSession(request));
  response.set_chunked_content_provider(
      "application/x-ndjson", [stream, call](size_t /*offset*/, httplib::DataSink& sink) {
        const auto write = [&sink](const std::string& line) {
          return sink.write(line.data(), line.size());
        };
        const absl::Status end = stream->Run({
            .send = [&write](const auto& message) { return write(PrintJson(message)); },
            .connected = sink.is_writable,
            .admitted = [&call] { return call.gate.Confirm(call.authorization, call.pass); },
        });
        if (absl::IsCancelled(end)) return false;
        if (!end.ok()) write(PrintError(end, HttpStatusOf(end.code())));
        sink.done();
        return true;
      });
  return absl::OkStatus();
}

absl::Status AnswerMetrics(const Call& call, httplib::Response& response) {
  response.set_content(MetricsText(call.gate.projects(), call.pass),
                       "text/plain; version=0.0.4; charset=utf-8");
  return absl::OkStatus();
}

// An error leaves out the last chunk, so that no client takes the file for whole.
absl::Status StreamBackup(const Call& call, httplib::Response& response) {
  NATGRAD_RETURN_IF_ERROR(Assemble<v1::BackupRequest>(call).status());
  NATGRAD_ASSIGN_OR_RETURN(const auto stream,
                           call.gate.projects().backups().Open(call.pass.scope()));
  response.set_chunked_content_provider(
      "application/octet-stream", [stream, call](size_t /*offset*/, httplib::DataSink& sink) {
        const absl::Status end = stream([&](std::string_view bytes) {
          if (!sink.write(bytes.data(), bytes.size())) return absl::CancelledError();
          return call.gate.Confirm(call.authorization, call.pass);
        });
        if (end.ok()) sink.done();
        return end.ok();
      });
  return absl::OkStatus();
}

class Route {
 public:
  // In `path`, {field} stands for one segment that gives that field of the request.
  Route(std::string method, const std::string& path, Answerer answer)
      : method_(std::move(method)), pattern_(Pattern(path)), answer_(std::move(answer)) {}

  const std::string& method() const { return method_; }
  const std::string& pattern() const { return pattern_.pattern(); }
  const Answerer& answer() const { return answer_; }

  // The path is still percent-encoded, so an id may hold any character.
  std::optional<httplib::Params> Match(const std::string& path) const {
    std::vector<re2::StringPiece> groups(fields_.size() + 1);
    if (!pattern_.Match(path, 0, path.size(), RE2::ANCHOR_BOTH, groups.data(), groups.size())) {
      return std::nullopt;
    }
    httplib::Params fields;
    for (size_t i = 0; i < fields_.size(); ++i) {
      fields.emplace(fields_[i], httplib::detail::decode_url(std::string(groups[i + 1]), false));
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
  Answerer answer_;
};

// The first path that matches counts, so ":ask" is a verb and not the end of an id.
std::deque<Route> MakeRoutes() {
  const std::string session = "/v1/sessions/{session_id}";
  std::deque<Route> routes;
  routes.emplace_back("POST", session + ":tellAndAsk",
                      Unary(Method::kTellAndAsk, &Service::TellAndAsk));
  routes.emplace_back("POST", session + ":ask", Unary(Method::kAsk, &Service::Ask));
  routes.emplace_back("POST", session + ":tell", Unary(Method::kTell, &Service::Tell));
  routes.emplace_back("POST", session + ":renewLeases",
                      Unary(Method::kRenewLeases, &Service::RenewLeases));
  routes.emplace_back("POST", session + ":releaseLeases",
                      Unary(Method::kReleaseLeases, &Service::ReleaseLeases));
  routes.emplace_back("POST", session + ":analyze", Unary(Method::kAnalyze, &Service::Analyze));
  routes.emplace_back("GET", session + ":watch", Answerer{Method::kWatchSession, StreamLines});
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
  routes.emplace_back("POST", session + "/trials:import",
                      Unary(Method::kImportTrials, &Service::ImportTrials));
  routes.emplace_back("GET", session + "/distribution",
                      Unary(Method::kGetDistribution, &Service::GetDistribution));
  routes.emplace_back("GET", session + "/overview",
                      Unary(Method::kGetOverview, &Service::GetOverview));
  routes.emplace_back("GET", session + "/report", Unary(Method::kGetReport, &Service::GetReport));
  routes.emplace_back("POST", "/v1:analyze", Unary(Method::kAnalyze, &Service::Analyze));
  routes.emplace_back("GET", "/metrics", Answerer{Method::kMetrics, AnswerMetrics});
  routes.emplace_back("GET", "/v1:backup", Answerer{Method::kBackup, StreamBackup});
  return routes;
}

absl::Status AdmitAndAnswer(Gate& gate, const Answerer& answerer, httplib::Params fields,
                            const httplib::Request& request, const httplib::ContentReader* reader,
                            httplib::Response& response) {
  Call call{.gate = gate,
            .authorization = request.get_header_value("Authorization"),
            .fields = std::move(fields)};
  return TalliedCall(gate, call.authorization, answerer.method, [&](const Pass& pass) {
    call.pass = pass;
    if (reader != nullptr) {
      NATGRAD_ASSIGN_OR_RETURN(call.body, ReadBody(request, *reader));
    }
    return answerer.answer(call, response);
  });
}

}  // namespace

void AnswerApi(Gate& gate, const httplib::Request& request, const httplib::ContentReader* reader,
               httplib::Response& response) {
  static const std::deque<Route> routes = MakeRoutes();
  const std::string path = request.target.substr(0, request.target.find('?'));
  std::vector<std::string> allowed;
  const Route* matched = nullptr;
  for (const Route& route : routes) {
    if (matched != nullptr && route.pattern() != matched->pattern()) continue;
    std::optional<httplib::Params> fields = route.Match(path);
    if (!fields) continue;
    matched = &route;
    if (route.method() != request.method) {
      allowed.push_back(route.method());
      continue;
    }
    fields->insert(request.params.begin(), request.params.end());
    const absl::Status status =
        AdmitAndAnswer(gate, route.answer(), *std::move(fields), request, reader, response);
    if (!status.ok()) Refuse(status, response);
    return;
  }
  const std::string shown = absl::CHexEscape(path.substr(0, 300));
  if (allowed.empty()) return Refuse(absl::NotFoundError(shown + " is not a route"), response);
  const std::string methods = absl::StrJoin(allowed, ", ");
  response.set_header("Allow", methods);
  Refuse(absl::UnimplementedError(absl::StrCat(shown, " takes only ", methods)), 405, response);
}

}  // namespace natgrad::server
