#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/service.h"

namespace natgrad::cli {

absl::Status Delete(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  return service.client.DeleteSession(arguments.session);
}

}  // namespace natgrad::cli
