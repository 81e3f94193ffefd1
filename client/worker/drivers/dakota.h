// Dakota's analysis driver: it gets the names of a parameters file and a results file.
#pragma once

#include <memory>

#include "client/worker/drivers/driver.h"
#include "client/worker/job/entry.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// [simulator.dakota]
std::shared_ptr<const Driver> ReadDakota(const Entry& section, const v1::Spec& spec,
                                         const std::filesystem::path& job_folder);

}  // namespace natgrad::worker
