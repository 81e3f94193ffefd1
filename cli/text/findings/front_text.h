// The Pareto front of a session with several objectives, as a table.
#pragma once

#include <optional>

#include "cli/text/terminal.h"
#include "client/cpp/client.h"

namespace natgrad::cli {

// Asks the server for the whole front, or else for the spread that a table shows. Unset if the
// session has one objective.
absl::StatusOr<std::optional<v1::Front>> FetchFront(const client::Session& session,
                                                    const v1::Session& state, bool whole);

// A row for each objective, with its best and its worst value on the front.
Rows FrontSpanRows(const v1::Front& front);

// Prints the members' objectives, as many of their parameters as fit, and the hypervolume. `front`
// may hold only a spread of its members. Prints nothing if it is empty.
void PrintFront(const v1::Spec& spec, const v1::Front& front);

}  // namespace natgrad::cli
