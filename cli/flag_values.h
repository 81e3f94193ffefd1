// Checks and parses the text that a flag was given. Each error begins with the flag's name.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace natgrad::cli {

// Refuses text that the API cannot carry.
absl::Status RequireUtf8(const std::string& flag, const std::string& text);

absl::StatusOr<double> FlagNumber(const std::string& flag, const std::string& text);

struct Setting {
  std::string name;
  std::string value;
};

// Splits NAME=VALUE at the last equals sign, since a name may contain one.
absl::StatusOr<Setting> SplitSetting(const std::string& flag, const std::string& text);

}  // namespace natgrad::cli
