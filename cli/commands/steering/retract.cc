// `natgrad retract` takes back wrong results, and prints the best trial or the front that remains.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/limit_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "cli/trial_choice.h"
#include "client/cpp/field_path.h"
#include "client/cpp/json_writer.h"

namespace natgrad::cli {
namespace {

struct RetractArguments {
  SessionArguments session;
  std::vector<std::string> trials;
  std::string reason;
  bool json = false;
};

absl::StatusOr<std::vector<int64_t>> ParseTrialIds(const std::vector<std::string>& texts) {
  std::vector<int64_t> ids(texts.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    NATGRAD_ASSIGN_OR_RETURN(ids[i], ParseTrialChoice("TRIAL", texts[i]));
  }
  return ids;
}

absl::Status ResolveBest(const client::Session& session, std::vector<int64_t>& ids) {
  if (std::ranges::count(ids, kBestTrial) == 0) return absl::OkStatus();
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Get());
  NATGRAD_ASSIGN_OR_RETURN(const int64_t best, ResolveTrialChoice(kBestTrial, state));
  std::ranges::replace(ids, kBestTrial, best);
  return absl::OkStatus();
}

void PrintRetraction(const v1::RetractTrialsResponse& answer, const v1::Session& session,
                     bool as_json) {
  int64_t retracted = 0;
  int64_t earlier = 0;
  for (const v1::Acknowledgement& each : answer.acknowledgements()) {
    ++(each.repeated() ? earlier : retracted);
  }
  if (as_json) {
    client::JsonWriter json;
    json.StartObject().Key("retracted").Integer(retracted);
    json.Key("already_retracted").Integer(earlier).Key("session").Encoded(Json(session));
    return PrintRecord(json.EndObject().Text());
  }
  Rows rows = {{"retracted", absl::StrCat(retracted)}};
  if (earlier > 0) rows.push_back({"already retracted", absl::StrCat(earlier)});
  const v1::Progress& progress = session.progress();
  if (progress.front_size() > 0) {
    rows.push_back({"front", TrialsText(progress.front_size())});
  } else if (session.has_best_trial()) {
    rows.push_back({"best value", absl::StrCat(Rounded(progress.best_value()), " (trial ",
                                               progress.best_trial_id(), ")")});
  } else if (session.has_nearest_trial()) {
    rows.push_back({"none feasible", NearestText(progress)});
  } else {
    rows.push_back({SeeksFront(session) ? "front" : "best value", "none"});
  }
  PrintTable(rows);
  PrintState(session, /*json=*/false);
}

absl::Status Retract(const RetractArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(std::vector<int64_t> ids, ParseTrialIds(arguments.trials));
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  NATGRAD_RETURN_IF_ERROR(ResolveBest(connection.session, ids));
  const auto answer = connection.session.Retract(ids, arguments.reason);
  if (const auto refused = client::ErrorInList(answer.status(), "trial_ids")) {
    return {refused->status.code(),
            absl::StrCat(refused->status.message(), "\nNothing was retracted.")};
  }
  NATGRAD_RETURN_IF_ERROR(answer.status());
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, connection.session.Get());
  PrintRetraction(*answer, state, arguments.json);
  return absl::OkStatus();
}

}  // namespace

Command RetractCommand() {
  const auto arguments = std::make_shared<RetractArguments>();
  Command command{.name = "retract",
                  .summary = "Take back wrong results; they stay on record",
                  .examples = {"natgrad retract beam 17 23 --reason 'the mesh was too coarse'"},
                  .run = [arguments] { return Retract(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("TRIAL", &arguments->trials,
              "The numbers of finished trials or queued designs, or best", {.required = true});
  command.Add("--reason", &arguments->reason, "Why the results are wrong",
              {.required = true, .refuses_empty = true, .must_be_utf8 = true});
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli
