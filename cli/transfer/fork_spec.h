#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::cli {

// The values of the flags with which `fork` changes a session.
struct ForkChanges {
  std::optional<std::string> name;
  std::vector<std::string> bounds;
  std::vector<std::string> constraints;
  std::optional<std::string> minimize;
  std::optional<std::string> maximize;
  std::optional<std::string> algorithm;
  std::optional<uint64_t> seed;
  std::optional<int64_t> max_evaluations;
  std::optional<double> target;
};

// The source's spec and budget, with the name and the changes that the flags of `fork` give.
absl::StatusOr<v1::Session> ChangedByFlags(const v1::Session& source, const ForkChanges& given);

}  // namespace natgrad::cli
