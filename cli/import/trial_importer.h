#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "cli/import/file_origins.h"
#include "cli/import/record_sink.h"
#include "cli/import/spool.h"
#include "cli/text/transfer_report.h"
#include "client/cpp/client.h"
#include "server/spec/results/verdict.h"
#include "server/spec/space_codec.h"

namespace natgrad::cli {

// Imports the trials of one file into a session. Each trial is checked by the server's own rules
// and kept in a temporary file, and none is sent until all have passed. The server then adds those
// that the session does not have.
class TrialImporter final : public RecordSink {
 public:
  // `path` names the file that the trials come from. It becomes a part of their origins.
  static absl::StatusOr<TrialImporter> Open(const client::Session& session,
                                            const std::string& path = "");

  const v1::Spec& spec() const override { return spec_; }
  const server::SpaceCodec& codec() const override { return codec_; }
  // The names of the metrics of the spec and of the stored trials.
  const std::set<std::string>& metrics() const override { return metrics_; }
  bool takes_results() const override { return true; }

  // Decides whether the record is a success, a failure or unusable, and keeps it for Finish.
  absl::Status AddRecord(TrialRecord record) override;
  void LeaveOut(const std::string& cause, const std::string& example) override;

  // Sends the kept trials, and prints how many were added, already there and left out.
  absl::Status Finish(bool json);

 private:
  TrialImporter(const client::Session& session, v1::Spec spec, server::SpaceCodec codec,
                Spool spool, const std::string& path);

  // Notes the metrics of a stored trial, its origin, and how many constraints it has.
  absl::Status LearnLayout(const v1::Trial& stored);
  // Checks a trial by the server's rules, and puts it into the spool.
  absl::Status Add(v1::ImportedTrial trial, const Point& point);
  absl::Status Send();
  void Count(const v1::Acknowledgement& answer, bool is_retraction);

  client::Session session_;
  v1::Spec spec_;
  server::SpaceCodec codec_;
  server::Goal goal_;
  Spool spool_;
  std::set<std::string> metrics_;
  server::ToldLengths lengths_;
  std::vector<uint64_t> fingerprints_;  // Of each entry in the spool.
  // The position in the spool of the last retracted entry with each fingerprint.
  absl::flat_hash_map<uint64_t, int64_t> last_retracted_;
  FileOrigins file_origins_;
  bool lacks_origins_ = false;  // Whether the session is noisy, and a row names no origin.
  // Whether the file is the export of a session with another first objective. Its curves, and its
  // judgement of what was hopeless, then mean nothing here.
  bool has_other_objective_ = false;
  int64_t first_stopped_line_ = 0;
  int64_t added_ = 0;
  int64_t present_ = 0;
  int64_t retracted_ = 0;  // The session's trials that the file has retracted.
  std::map<std::string, TransferReport::LeftOut> left_out_;  // By cause.
};

}  // namespace natgrad::cli
