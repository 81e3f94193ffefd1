// The readers of the job file's sections, for job.cc.
#pragma once

#include <filesystem>

#include "client/worker/entry.h"
#include "client/worker/simulator.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// [space]
void ReadSpace(const Entry& space, v1::Spec& spec);

// The name, [space], [goal], [budget] and [search].
v1::Session ReadSession(const Entry& root);

// [simulator] and [metrics]
Simulator ReadSimulator(const Entry& root, const v1::Spec& spec,
                        const std::filesystem::path& job_folder);

}  // namespace natgrad::worker
