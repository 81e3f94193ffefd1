#include "server/access/gate.h"

namespace natgrad::server {

Gate::Gate(Projects& projects)
    : projects_(projects),
      open_pass_{
          .project = &projects.Get(kDefaultProject), .role = Role::kAdmin, .is_operator = true} {}

absl::StatusOr<Pass> Gate::Admit(std::string_view /*authorization*/, Method /*method*/) {
  return open_pass_;
}

absl::Status Gate::Confirm(std::string_view /*authorization*/, const Pass& /*pass*/) {
  return absl::OkStatus();
}

}  // namespace natgrad::server
