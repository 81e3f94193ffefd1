// Writes Dakota's parameters file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// What every parameters file of a job asks of the driver.
struct DakotaRequest {
  // Whether the file has the APREPRO format instead of the standard one.
  bool aprepro = false;
  std::vector<std::string> responses;
  // How many of the first responses are residuals.
  int64_t calibration_terms = 0;
  // The index of the response whose gradient is asked for.
  std::optional<size_t> gradient_of;
  // Dakota's analysis components: texts that are passed to the driver unchanged.
  std::vector<std::string> components;
};

// Returns the text of the trial's parameters file. `program` is the driver's path.
std::string DakotaParameters(const v1::Spec& spec, const v1::Trial& trial,
                             const DakotaRequest& request, const std::string& program);

}  // namespace natgrad::worker
