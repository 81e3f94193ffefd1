#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/service.h"
#include "cli/text/model_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "cli/text/trial_formats.h"
#include "cli/text/uncertainty_text.h"

namespace natgrad::cli {

absl::Status Show(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const auto session, service.client.OpenSession(arguments.session));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Get());
  NATGRAD_ASSIGN_OR_RETURN(const v1::Distribution distribution, session.GetDistribution());
  const std::optional<v1::Uncertainty> uncertainty = FetchUncertainty(session, state);
  if (arguments.json) {
    std::string members = R"("distribution":)" + Json(distribution);
    if (uncertainty) members += R"(,"uncertainty":)" + Json(*uncertainty);
    PrintRecord(JsonSession(state, members));
  } else {
    PrintSession(state);
    if (uncertainty) PrintUncertainty(*uncertainty);
    PrintDistribution(state.spec(), distribution);
    if (distribution.has_model()) PrintModel(distribution.model());
  }
  return absl::OkStatus();
}

}  // namespace natgrad::cli
