// Trials and points as plain JSON, for exports and for the command line. Unlike protobuf's JSON
// form, a value is a bare number, text or list. Every number reads back exactly: NaN and the
// infinities, which JSON lacks, are the strings "NaN", "Infinity" and "-Infinity".
#pragma once

#include <string>

#include "natgrad/v1/session.pb.h"
#include "server/records/records.pb.h"

namespace natgrad::server {

// One object with no line break in it. A JSON Lines export has these, with their curves.
std::string TrialJson(const v1::Spec& spec, const v1::Trial& trial);

// The same, with the trial's curve unless that is empty.
std::string TrialJsonWithCurve(const v1::Spec& spec, const v1::Trial& trial,
                               const storage::Curve& curve);

// An object with the values in the order of the space. A matrix is a list of its rows.
std::string PointJson(const v1::Spec& spec,
                      const google::protobuf::Map<std::string, v1::Value>& values);

}  // namespace natgrad::server
