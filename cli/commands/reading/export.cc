// `natgrad export` prints a session's trials. The server makes the file.
#include <algorithm>
#include <fstream>

#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/import/spool.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/terminal.h"

namespace natgrad::cli {
namespace {

struct ExportArguments {
  SessionArguments session;
  std::string filter;
  std::string order_by;
  std::string format = "csv";
  bool front = false;
  bool json = false;
};

// A download that breaks off, as when the server restarts, starts again from its first byte.
constexpr int kMaxExportAttempts = 3;

// The export waits in a temporary file. Nothing is then printed unless it is whole, and the server,
// which cuts off a reader that stalls, never waits for a pager.
absl::StatusOr<std::fstream> DownloadExport(const client::Session& session,
                                            const client::ExportOptions& options) {
  for (int attempt = 1;; ++attempt) {
    NATGRAD_ASSIGN_OR_RETURN(std::fstream file, OpenNamelessFile());
    bool has_begun = false;
    const auto write = [&](std::string_view bytes) {
      has_begun = true;
      return file << bytes << std::flush ? absl::OkStatus()
                                         : absl::DataLossError("cannot write under TMPDIR");
    };
    absl::Status status = session.Export(write, options);
    if (status.ok()) return file;
    if (!has_begun || !absl::IsUnavailable(status) || attempt == kMaxExportAttempts) return status;
  }
}

// Record by record, because a terminal must get a line break within a quoted CSV cell as an escape.
absl::Status PrintExport(std::fstream& file, bool is_csv) {
  file.seekg(0);
  std::string record;
  bool within_quotes = false;
  for (std::string line; std::getline(file, line);) {
    record += line;
    if (is_csv && std::ranges::count(line, '"') % 2 == 1) within_quotes = !within_quotes;
    if (within_quotes) {
      record += '\n';
    } else {
      PrintRecord(record);
      record.clear();
    }
  }
  return file.eof() ? absl::OkStatus() : absl::DataLossError("cannot read under TMPDIR");
}

absl::Status Export(const ExportArguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection, ConnectToSession(arguments.session));
  const bool is_csv = !arguments.json && arguments.format == "csv";
  const client::ExportOptions options{
      .format = is_csv ? v1::EXPORT_FORMAT_CSV : v1::EXPORT_FORMAT_JSONL,
      .filter = arguments.filter,
      .order_by = arguments.order_by,
      .front_only = arguments.front};
  NATGRAD_ASSIGN_OR_RETURN(std::fstream file, DownloadExport(connection.session, options));
  return PrintExport(file, is_csv);
}

}  // namespace

Command ExportCommand() {
  const auto arguments = std::make_shared<ExportArguments>();
  Command command{.name = "export",
                  .summary = "Print a session's trials as CSV or JSON Lines",
                  .examples = {"natgrad export filter > trials.csv",
                               "natgrad export filter --json --filter 'value < 0.5'",
                               "natgrad export trade-off --front --order-by value > front.csv"},
                  .run = [arguments] { return Export(*arguments); }};
  AddSessionFlags(command, arguments->session);
  command.Add("--filter", &arguments->filter, "Such as 'feasible = true AND metrics.gain > 85'",
              {.must_be_utf8 = true});
  command.Add("--order-by", &arguments->order_by, "Such as value, or 'metrics.gain desc' [id]",
              {.must_be_utf8 = true});
  command.Add("--front", &arguments->front, "Only the feasible trials that no other dominates");
  command.Add("--json", &arguments->json, "The same as --format jsonl", {.excludes = {"--format"}});
  command.Add("--format", &arguments->format, "[csv]", {.choices = {"csv", "jsonl"}});
  return command;
}

}  // namespace natgrad::cli
