// The interface for running programs that were written for another optimizer.
#pragma once

#include <algorithm>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/worker/output/outputs.h"
#include "client/worker/process/process.h"
#include "natgrad/v1/trial.pb.h"

namespace natgrad::worker {

// Replaces an infinite constraint value by the largest finite one. Dakota and NOMAD take infinity
// as met or violated, whereas the server would fail the trial. NaN stays NaN.
inline double FiniteConstraint(double number) {
  return std::clamp(number, std::numeric_limits<double>::lowest(),
                    std::numeric_limits<double>::max());
}

// Another optimizer's convention for giving a program its point and reading its answer.
class Driver {
 public:
  virtual ~Driver() = default;

  // The names of the metrics that every successful result has.
  virtual std::vector<std::string> Metrics() const = 0;
  // Whether every successful result has residuals.
  virtual bool HasResiduals() const { return false; }
  // Whether every success has a gradient.
  virtual bool HasGradient() const { return false; }
  // Writes the point into `folder`, and adds the arguments that name the files.
  virtual absl::Status Prepare(const v1::Trial& trial, const std::filesystem::path& folder,
                               Invocation& invocation) const = 0;
  // Reads the program's answer into `result`. An error is the reason why the trial fails.
  virtual absl::Status Read(const v1::Trial& trial, Outputs& outputs, v1::Result& result) const = 0;
};

}  // namespace natgrad::worker
