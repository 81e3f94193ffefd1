#include <spdlog/spdlog.h>

#include <sstream>

#include "base/status_macros.h"
#include "cli/import/trial_importer.h"
#include "cli/import/trial_record.h"
#include "server/server.h"
#include "tests/fuzz/targets/sample_session.h"

namespace natgrad::fuzz {
namespace {

// Nothing is sent to it, so every input meets the same empty session.
const client::Session& EmptySession() {
  spdlog::set_level(spdlog::level::off);
  // Never destroyed, as gRPC may be gone by then.
  static const server::Server* const server =
      Must(server::Server::Start({.listen = "127.0.0.1:0"})).release();
  static const auto* const session = new client::Session(Must(
      Must(client::Client::Connect(server->address())).CreateSession("s", SampleSession().spec())));
  return *session;
}

absl::Status ImportWith(decltype(&cli::ReadCsvTrials) read, const std::string& text) {
  cli::TrialImporter importer = Must(cli::TrialImporter::Open(EmptySession()));
  std::istringstream input(text);
  absl::Status status = read(input, "FILE", importer);
  Require(status.ok() || status.message().substr(0, 4) == "FILE",
          "the error names no file: " + status.ToString());
  return status;
}

}  // namespace

absl::Status CsvImport(const std::string& input) { return ImportWith(cli::ReadCsvTrials, input); }
absl::Status JsonImport(const std::string& input) { return ImportWith(cli::ReadJsonTrials, input); }

}  // namespace natgrad::fuzz
