#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>

#include <fstream>

#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/service.h"
#include "cli/terminal.h"
#include "cli/trial_formats.h"
#include "client/worker/files.h"

namespace natgrad::cli {

namespace {

namespace protobuf = google::protobuf;

// The header needs every trial's metrics, and a running session changes between two readings, so
// the trials wait in a temporary file.
absl::Status ExportCsv(const client::Session& session, const v1::Spec& spec,
                       const std::string& filter) {
  NATGRAD_ASSIGN_OR_RETURN(const auto scratch, worker::ScratchFolder::Create());
  const std::filesystem::path path = scratch.path() / "trials";
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  // The open file needs no name, and without one it is gone however we end.
  std::error_code ignored;
  std::filesystem::remove_all(scratch.path(), ignored);

  CsvLayout layout(spec);
  const auto keep = [&](const v1::Trial& trial) {
    layout.Add(trial);
    protobuf::util::SerializeDelimitedToOstream(trial, &file);
    return absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(session.ForEachTrial(keep, filter));
  if (!file.flush() || !file.seekg(0)) return absl::DataLossError("cannot write " + path.string());

  PrintRecord(layout.Header());
  protobuf::io::IstreamInputStream stream(&file);
  bool at_end = false;
  for (v1::Trial trial; protobuf::util::ParseDelimitedFromZeroCopyStream(&trial, &stream, &at_end);
       trial.Clear()) {
    PrintRecord(layout.Row(trial));
  }
  return at_end ? absl::OkStatus() : absl::DataLossError("cannot read " + path.string());
}

}  // namespace

absl::Status Export(const Arguments& arguments) {
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  NATGRAD_ASSIGN_OR_RETURN(const auto session, service.client.OpenSession(arguments.session));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Get());
  if (!arguments.json && arguments.format == "csv") {
    return ExportCsv(session, state.spec(), arguments.filter);
  }
  const auto print = [&](const v1::Trial& trial) {
    PrintRecord(JsonLine(state.spec(), trial));
    return absl::OkStatus();
  };
  return session.ForEachTrial(print, arguments.filter);
}

}  // namespace natgrad::cli
