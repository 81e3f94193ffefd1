// Runs a program that was written as a Dakota analysis driver. Such a program gets the names of a
// parameters file to read and of a results file to write.
#pragma once

#include <memory>

#include "client/worker/drivers/driver.h"
#include "client/worker/job/entry.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// Reads the job file's [simulator.dakota] section.
std::shared_ptr<const Driver> ReadDakota(const Entry& section, const v1::Spec& spec,
                                         const std::filesystem::path& job_folder);

}  // namespace natgrad::worker
