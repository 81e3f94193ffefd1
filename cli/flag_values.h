// The parts of a flag's text. Errors name the flag.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace natgrad::cli {

absl::StatusOr<double> FlagNumber(const std::string& flag, const std::string& text);

struct Setting {
  std::string name;
  std::string value;
};

// NAME=VALUE, where the name may hold an equals sign too.
absl::StatusOr<Setting> SplitSetting(const std::string& flag, const std::string& text);

}  // namespace natgrad::cli
