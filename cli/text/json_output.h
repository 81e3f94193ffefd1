// The parts of their --json output that several commands share.
#pragma once

#include <string>

#include "client/cpp/json_writer.h"
#include "natgrad/v1/session.pb.h"
#include "server/backup/parts.h"

namespace natgrad::cli {

// Writes the members of the session's API form into the open object. Then it adds `best_params` and
// `nearest_params`, which hold those trials' parameters as plain values in the order of the space.
void WriteSessionMembers(const v1::Session& session, client::JsonWriter& json);

// Writes the members `sessions` and `trials` into the open object.
void WriteTallyMembers(const backup::Tally& tally, client::JsonWriter& json);

// An object with just those two members.
std::string TallyJson(const backup::Tally& tally);

}  // namespace natgrad::cli
