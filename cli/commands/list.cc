#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/service.h"
#include "cli/text/limit_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"

namespace natgrad::cli {

absl::Status List(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const auto sessions, service.client.ListSessions(arguments.filter));
  if (arguments.json) {
    const auto append = [](std::string* out, const v1::Session& session) { *out += Json(session); };
    PrintRecord("[" + absl::StrJoin(sessions, ",", append) + "]");
    return absl::OkStatus();
  }
  Rows rows = {{"SESSION", "STATE", "ALGORITHM", "EVALUATIONS", "BEST"}};
  for (const v1::Session& session : sessions) {
    const v1::Progress& progress = session.progress();
    rows.push_back({session.id(), StateName(progress.state()), session.chosen_algorithm(),
                    EvaluationsText(progress, session.budget()),
                    progress.has_best_value() ? Rounded(progress.best_value()) : "-"});
    if (progress.nearest_trial_id() != 0) rows.back().back() += " (" + NearestText(progress) + ")";
  }
  PrintTable(rows);
  return absl::OkStatus();
}

}  // namespace natgrad::cli
