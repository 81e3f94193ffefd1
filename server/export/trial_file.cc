#include "server/export/trial_file.h"

#include <chrono>
#include <string_view>
#include <vector>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/export/trial_csv.h"
#include "server/export/trial_json.h"
#include "server/records/history.h"

namespace natgrad::server {
namespace {

// Large enough that a message costs little beside its bytes, and small enough that a slow link
// takes one well within the minute after which a reader counts as stalled. Not tuned.
constexpr size_t kPieceBytes = size_t{256} << 10U;

// A message at this interval keeps proxies from ending the stream. Sending it also reveals that the
// client has left, that its token was revoked, or that the server is shutting down.
constexpr std::chrono::seconds kLongestSilence(1);

absl::Status CheckFormat(const v1::ExportTrialsRequest& request) {
  if (!v1::ExportFormat_IsValid(request.format())) {
    return FieldError("format", "must be CSV or JSONL");
  }
  if (request.describe_columns() && request.format() == v1::EXPORT_FORMAT_JSONL) {
    return FieldError("describe_columns", "needs the format CSV");
  }
  return absl::OkStatus();
}

bool HasStandingResult(const v1::Trial& trial) {
  return trial.has_value() || trial.state() == v1::TRIAL_STATE_FAILED;
}

}  // namespace

// Gathers columns and lines into messages of about kPieceBytes.
class TrialFile::Output {
 public:
  explicit Output(const Send& send) : send_(send) {}

  absl::Status AddColumns(std::vector<v1::ExportColumn> columns) {
    size_t bytes = 0;
    for (v1::ExportColumn& column : columns) {
      bytes += column.ByteSizeLong();
      *pending_.add_columns() = std::move(column);
      if (bytes < kPieceBytes) continue;
      NATGRAD_RETURN_IF_ERROR(Flush());
      bytes = 0;
    }
    return Flush();
  }

  absl::Status AddLine(std::string line) {
    line += '\n';
    for (std::string_view rest = line; !rest.empty();) {
      const std::string_view part = rest.substr(0, kPieceBytes - pending_.data().size());
      pending_.mutable_data()->append(part);
      rest.remove_prefix(part.size());
      if (pending_.data().size() == kPieceBytes) NATGRAD_RETURN_IF_ERROR(Flush());
    }
    return absl::OkStatus();
  }

  // Sends a message, even an empty one, if none has gone out for kLongestSilence.
  absl::Status KeepAlive() {
    const bool is_due = std::chrono::steady_clock::now() - last_sent_ >= kLongestSilence;
    return is_due ? Flush() : absl::OkStatus();
  }

  absl::Status Flush() {
    absl::Status status = send_(pending_);
    pending_.Clear();
    last_sent_ = std::chrono::steady_clock::now();
    return status;
  }

 private:
  const Send& send_;
  v1::ExportTrialsResponse pending_;
  std::chrono::steady_clock::time_point last_sent_ = std::chrono::steady_clock::now();
};

absl::StatusOr<TrialFile> TrialFile::Open(StoreReader& frozen_store, const std::string& project,
                                          const v1::ExportTrialsRequest& request,
                                          const std::vector<int64_t>& front_ids) {
  NATGRAD_RETURN_IF_ERROR(CheckFormat(request));
  NATGRAD_ASSIGN_OR_RETURN(const SessionRow session,
                           ReadSessionRow(frozen_store, {project, request.session_id()}));
  NATGRAD_ASSIGN_OR_RETURN(const auto definition,
                           ParseStored<storage::Definition>(session.definition));
  NATGRAD_RETURN_IF_ERROR(RequireSameUid(UidOf(definition), request.session_uid()));
  NATGRAD_ASSIGN_OR_RETURN(
      TrialSelection trials,
      TrialSelection::Create(frozen_store, session, definition.spec(), request));
  if (request.front_only()) {
    NATGRAD_ASSIGN_OR_RETURN(TrialTest is_of_member,
                             TestForPooledTrials(definition.spec(), trials.history(), front_ids));
    trials.Require(HasStandingResult);
    trials.Require(std::move(is_of_member));
  }
  return TrialFile(request, definition.spec(), std::move(trials));
}

absl::Status TrialFile::Write(const Send& send) const {
  Output output(send);
  if (request_.format() == v1::EXPORT_FORMAT_JSONL) {
    NATGRAD_RETURN_IF_ERROR(WriteJsonLines(output));
  } else {
    NATGRAD_RETURN_IF_ERROR(WriteCsv(output));
  }
  return output.Flush();
}

absl::Status TrialFile::WriteCsv(Output& output) const {
  NATGRAD_ASSIGN_OR_RETURN(CsvLayout layout, CsvLayout::Create(spec_, !request_.omit_residuals()));
  const auto make_room = [&layout](const v1::Trial& trial) {
    layout.MakeRoomFor(trial);
    return absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(trials_.VisitInAnyOrder(
      {.visit = make_room, .keep_alive = [&output] { return output.KeepAlive(); }}));
  if (request_.describe_columns()) NATGRAD_RETURN_IF_ERROR(output.AddColumns(layout.Columns()));
  NATGRAD_RETURN_IF_ERROR(output.AddLine(layout.Header()));
  return WriteLines(std::bind_front(&CsvLayout::Row, &layout), output);
}

absl::Status TrialFile::WriteJsonLines(Output& output) const {
  const auto line_of = [this](const v1::Trial& trial) -> absl::StatusOr<std::string> {
    NATGRAD_ASSIGN_OR_RETURN(const storage::Curve curve, trials_.history().ReadCurve(trial));
    return TrialJsonWithCurve(spec_, trial, curve);
  };
  return WriteLines(line_of, output);
}

absl::Status TrialFile::WriteLines(const LineOfTrial& line_of, Output& output) const {
  const auto add_line = [&](v1::Trial trial) -> absl::Status {
    if (!request_.omit_residuals()) {
      NATGRAD_ASSIGN_OR_RETURN(trial, trials_.history().WithResiduals(std::move(trial)));
    }
    NATGRAD_ASSIGN_OR_RETURN(std::string line, line_of(trial));
    return output.AddLine(std::move(line));
  };
  return trials_.VisitInOrder(
      {.visit = add_line, .keep_alive = [&output] { return output.KeepAlive(); }});
}

}  // namespace natgrad::server
