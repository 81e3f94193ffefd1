// Runs a program that was written as a NOMAD black box. Such a program gets a file with the point,
// and prints the outputs that BB_OUTPUT_TYPE lists.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "client/worker/drivers/driver.h"
#include "client/worker/job/entry.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// Reads the job file's [simulator.nomad] section. `objectives` are those that the black box has to
// give, in their order.
std::shared_ptr<const Driver> ReadNomad(const Entry& section, const v1::Spec& spec,
                                        std::vector<std::string> objectives);

}  // namespace natgrad::worker
