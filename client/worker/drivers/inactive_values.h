// The values that stand in for inactive parameters, in a file that must list every parameter.
#pragma once

#include "client/worker/input/placeholder.h"
#include "client/worker/job/entry.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// Reads a driver's table `inactive`, which must have a value for each conditional parameter.
Values ReadInactiveValues(const Entry& table, const v1::Spec& spec);

// Returns the trial with the stand-ins among its parameters.
v1::Trial WithInactiveValues(v1::Trial trial, const Values& inactive);

}  // namespace natgrad::worker
