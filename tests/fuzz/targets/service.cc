// What a server reads.
#include <spdlog/spdlog.h>

#include "server/access/grants.h"
#include "server/http/gateway.h"
#include "server/store/memory_store.h"
#include "tests/fuzz/targets/sample_session.h"

namespace natgrad::fuzz {
namespace {

// Holds the sample session, with three running trials.
struct SampleService {
  SampleService() {
    spdlog::set_level(spdlog::level::off);
    v1::CreateSessionRequest create;
    *create.mutable_session() = SampleSession();
    Must(service.CreateSession(create));
    Must(service.Ask(FromText<v1::AskRequest>("session_id: 's' count: 3")));
  }

  std::unique_ptr<server::Store> store = server::NewMemoryStore();
  server::Projects projects{*store, absl::UnixEpoch};
  server::Service& service = projects.Get(server::kDefaultProject).service;
};

template <typename Request>
Request ListRequest(const std::string& input) {
  Request request;
  std::tie(*request.mutable_filter(), *request.mutable_page_token()) = SplitLine(input);
  request.set_page_size(1);
  return request;
}

}  // namespace

// The first line is a filter, and the rest a page token.
absl::Status Listing(const std::string& input) {
  static SampleService sample;
  const absl::Status sessions =
      sample.service.ListSessions(ListRequest<v1::ListSessionsRequest>(input)).status();
  Require(sessions.ok() || absl::IsInvalidArgument(sessions), sessions.ToString());
  auto request = ListRequest<v1::ListTrialsRequest>(input);
  request.set_session_id("s");
  absl::StatusOr<v1::ListTrialsResponse> page = sample.service.ListTrials(request);
  Require(page.ok() || absl::IsInvalidArgument(page.status()), page.status().ToString());
  for (int pages = 1; page.ok() && !page->next_page_token().empty(); ++pages) {
    Require(pages < 3, "the pages do not end");
    request.set_page_token(page->next_page_token());
    page = Must(sample.service.ListTrials(request));
  }
  return sessions.ok() ? sessions : page.status();
}

// Whatever a file grants, the gate admits.
absl::Status TokenText(const std::string& input) {
  const absl::StatusOr<std::vector<server::Grant>> grants = server::ParseGrants(input);
  if (!grants.ok()) return grants.status();
  static SampleService sample;
  server::Gate gate(sample.projects);
  gate.RequireTokens(*grants);
  for (const server::Grant& grant : *grants) {
    Must(gate.Admit("Bearer " + grant.token, server::Method::kGetSession));
  }
  Require(!gate.Admit("Bearer ", server::Method::kGetSession).ok(), "an empty token is admitted");
  return absl::OkStatus();
}

// The first line is "METHOD TARGET", and the rest the body.
absl::Status Gateway(const std::string& input) {
  const auto [line, body] = SplitLine(input);
  const server::HttpRequest request{.method = line.substr(0, line.find(' ')),
                                    .target = line.substr(line.find(' ') + 1),
                                    .read_body = [&body](const auto& take) { return take(body); }};
  SampleService sample;
  server::Gate gate(sample.projects);
  server::RequestMemory memory;
  const server::HttpResponse response = server::AnswerApi(gate, memory, request);
  Require(response.status < 500, "the server blames itself");
  if (response.status >= 400) return absl::InvalidArgumentError(std::to_string(response.status));
  // A watch has no body yet.
  const bool streams = response.content_type == "application/x-ndjson";
  Require(streams || response.body.starts_with("{"), "the answer is no JSON object");
  return absl::OkStatus();
}

}  // namespace natgrad::fuzz
