#pragma once

#include "absl/status/statusor.h"
#include "cli/commands.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::cli {

// The source's spec and budget, with the name and the changes that the flags of `fork` give.
absl::StatusOr<v1::Session> ChangedByFlags(const v1::Session& source, const Arguments& arguments);

}  // namespace natgrad::cli
