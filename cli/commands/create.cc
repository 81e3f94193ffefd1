#include <google/protobuf/util/message_differencer.h>

#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/jobs/jobs.h"
#include "cli/service.h"
#include "cli/text/session_text.h"

namespace natgrad::cli {

absl::Status Create(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job, worker::LoadJob(arguments.job));
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const client::Session session, OpenJob(service.client, job));
  absl::StatusOr<v1::Session> state = session.Get();
  const v1::Budget& budget = job.session.budget();
  // Only an admin may update a budget, even to what it is.
  if (state.ok() && !google::protobuf::util::MessageDifferencer::Equals(state->budget(), budget)) {
    state = session.Update({.budget = budget, .declared_budget = budget});
  }
  if (!state.ok()) return worker::Locate(job, state.status());
  PrintState(*state, arguments.json);
  return absl::OkStatus();
}

}  // namespace natgrad::cli
