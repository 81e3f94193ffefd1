// Collects a user's own designs from a file, from flags or from a job, and checks them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/record_sink.h"
#include "natgrad/v1/steering.pb.h"

namespace natgrad::cli {

// Designs that have passed the server's own checks, and are few enough for one call.
class DesignList final : public RecordSink {
 public:
  // Errors name fields within the spec.
  static absl::StatusOr<DesignList> Create(const v1::Spec& spec);

  const v1::Spec& spec() const override { return spec_; }
  const server::SpaceCodec& codec() const override { return codec_; }
  const std::set<std::string>& metrics() const override { return metrics_; }
  bool takes_results() const override { return false; }
  absl::Status AddRecord(TrialRecord record) override;
  // A design needs no result, so none is left out.
  void LeaveOut(const std::string& /*cause*/, const std::string& /*example*/) override {}

  // Errors name a field, such as params["x"].
  absl::Status Add(v1::Design design);
  // Adds the one design that the values of --set give. Each is NAME=VALUE, and is read like a
  // table's heading and cell.
  absl::Status AddSettings(const std::vector<std::string>& settings);

  const std::vector<v1::Design>& designs() const { return designs_; }

 private:
  DesignList(v1::Spec spec, server::SpaceCodec codec);

  v1::Spec spec_;
  server::SpaceCodec codec_;
  std::set<std::string> metrics_;
  std::vector<v1::Design> designs_;
};

}  // namespace natgrad::cli
