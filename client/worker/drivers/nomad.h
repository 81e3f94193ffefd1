// NOMAD's black box: it gets a file with the point, and prints the outputs of BB_OUTPUT_TYPE.
#pragma once

#include <memory>

#include "client/worker/drivers/driver.h"
#include "client/worker/job/entry.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// [simulator.nomad]
std::shared_ptr<const Driver> ReadNomad(const Entry& section, const v1::Spec& spec);

}  // namespace natgrad::worker
