// Why a body could not be parsed. Protobuf's own words for that change with its releases, and do
// not always name the field.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/descriptor.h"

namespace natgrad::server {

// An error that names the field at fault in `text`, which the parser has refused as a `type` with
// this `complaint`. Past 4 MiB, or where no one field is at fault, it names the body.
absl::Status JsonFault(absl::string_view text, const google::protobuf::Descriptor& type,
                       const std::string& complaint);

}  // namespace natgrad::server
