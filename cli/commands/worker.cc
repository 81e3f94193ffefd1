#include <sys/utsname.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/jobs/jobs.h"
#include "cli/service.h"
#include "cli/text/session_text.h"

namespace natgrad::cli {

absl::Status Worker(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job, LoadRunnableJob(arguments));
  utsname machine = {};
  uname(&machine);
  const Shift shift{
      .server = RemoteEndpoint(arguments),
      .worker = arguments.worker_name.value_or(absl::StrCat(machine.nodename, "-", getpid())),
      .stable_name = arguments.worker_name.has_value()};
  NATGRAD_RETURN_IF_ERROR(RequireUtf8("--worker-name", shift.worker));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session session, Work(job, shift));
  PrintState(session, arguments.json);
  return absl::OkStatus();
}

}  // namespace natgrad::cli
