#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/transfer/file_origins.h"
#include "cli/transfer/spool.h"
#include "client/cpp/client.h"
#include "server/spec/space_codec.h"
#include "server/spec/verdict.h"

namespace natgrad::cli {

// Results on their way into a session. Each is checked by the server's own rules before any is
// sent. The server adds those that the session does not have.
class Intake {
 public:
  // `path` names the file that the results come from, if any.
  static absl::StatusOr<Intake> Open(const client::Session& session, const std::string& path = "");

  const v1::Spec& spec() const { return spec_; }
  const server::SpaceCodec& codec() const { return codec_; }
  const server::Goal& goal() const { return goal_; }
  // Those of the goal and of the stored trials.
  const std::set<std::string>& metrics() const { return metrics_; }

  // Errors name a field, such as params["x"] or metrics["gain"].
  absl::Status Add(v1::ImportedTrial trial);
  // Counts a trial that has no place in the session. Each kind keeps its first example.
  void LeaveOut(const std::string& kind, const std::string& example);

  // Sends what was added, and prints what became of all.
  absl::Status Finish(bool json);

 private:
  struct Omission {
    int64_t count = 0;
    std::string example;
  };

  Intake(const client::Session& session, v1::Spec spec, server::SpaceCodec codec, Spool spool,
         const std::string& path);

  // Notes the metrics of a stored trial, its origin, and how many constraints it has.
  absl::Status LearnLayout(const v1::Trial& stored);
  absl::Status Send();
  void PrintJson(const v1::Session& state) const;
  void PrintWords(const v1::Session& state) const;

  client::Session session_;
  v1::Spec spec_;
  server::SpaceCodec codec_;
  server::Goal goal_;
  Spool spool_;
  std::set<std::string> metrics_;
  server::ToldLengths lengths_;
  std::vector<uint64_t> fingerprints_;  // Of each entry in the spool.
  FileOrigins file_origins_;
  bool lacks_origins_ = false;  // Whether the session is noisy, and a row names no origin.
  int64_t added_ = 0;
  int64_t present_ = 0;
  std::map<std::string, Omission> omissions_;
};

}  // namespace natgrad::cli
