#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "server/access/method.h"
#include "server/access/pass.h"
#include "server/access/projects.h"

namespace natgrad::server {

// Every call of every transport passes here, but for health checks. Safe for concurrent use.
class Gate {
 public:
  // The projects must outlive the gate.
  explicit Gate(Projects& projects);

  // `authorization` is the value of that header, or empty.
  absl::StatusOr<Pass> Admit(std::string_view authorization, Method method);

  // Whether an open stream may go on: its token must still grant `pass`.
  absl::Status Confirm(std::string_view authorization, const Pass& pass);

  Projects& projects() const { return projects_; }

 private:
  Projects& projects_;
  const Pass open_pass_;
};

}  // namespace natgrad::server
