#include <google/protobuf/util/time_util.h>

#include "absl/time/time.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/exit_code.h"
#include "cli/service.h"
#include "cli/text/session_text.h"

namespace natgrad::cli {

namespace {

absl::StatusOr<v1::Budget> Changed(v1::Budget budget, const Arguments& arguments) {
  if (arguments.max_evaluations) budget.set_max_evaluations(*arguments.max_evaluations);
  if (arguments.target) budget.set_target(*arguments.target);
  if (arguments.no_target) budget.clear_target();
  if (arguments.max_duration) {
    absl::Duration duration;
    if (!absl::ParseDuration(*arguments.max_duration, &duration)) {
      return FieldError("--max-duration", "must be a time such as 90s or 1h30m");
    }
    *budget.mutable_max_duration() = google::protobuf::util::TimeUtil::MicrosecondsToDuration(
        absl::ToInt64Microseconds(duration));
  }
  return budget;
}

}  // namespace

absl::Status Resume(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const auto session, service.client.OpenSession(arguments.session));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session before, session.Get());
  NATGRAD_ASSIGN_OR_RETURN(const v1::Budget budget, Changed(before.budget(), arguments));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session after,
                           session.Update({.budget = budget, .paused = false}));
  PrintState(after, arguments.json);
  if (!session.done()) return absl::OkStatus();
  return ExitWith(kOtherError, "the session stays stopped; --help lists the limits you can raise");
}

}  // namespace natgrad::cli
