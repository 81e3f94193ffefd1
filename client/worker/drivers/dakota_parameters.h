// Writes Dakota's parameters file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

struct DakotaRequest {
  bool aprepro = false;
  std::vector<std::string> responses;
  // How many of the first responses are residuals.
  int64_t calibration_terms = 0;
  // The index of the response whose gradient is asked for.
  std::optional<size_t> gradient_of;
  std::vector<std::string> components;
};

std::string DakotaParameters(const v1::Spec& spec, const v1::Trial& trial,
                             const DakotaRequest& request, const std::string& program);

}  // namespace natgrad::worker
