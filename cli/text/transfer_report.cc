#include "cli/text/transfer_report.h"

#include "absl/strings/str_cat.h"
#include "cli/text/limit_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/cpp/json_writer.h"

namespace natgrad::cli {
namespace {

void PrintReportAsJson(const TransferReport& report) {
  client::JsonWriter json;
  json.StartObject().Key("added").Integer(report.added);
  json.Key("already_there").Integer(report.already_there);
  if (report.retracted > 0) json.Key("retracted").Integer(report.retracted);
  if (report.enqueued > 0) json.Key("enqueued").Integer(report.enqueued);
  json.Key("left_out").StartArray();
  for (const TransferReport::LeftOut& entry : report.left_out) {
    json.StartObject().Key("count").Integer(entry.count);
    json.Key("cause").String(entry.cause).Key("example").String(entry.example).EndObject();
  }
  json.EndArray().Key("session").Encoded(Json(report.session));
  PrintRecord(json.EndObject().Text());
}

void PrintReportAsTable(const TransferReport& report) {
  Rows rows = {{"added", absl::StrCat(report.added)}};
  if (report.already_there > 0) {
    rows.push_back({"already there", absl::StrCat(report.already_there)});
  }
  if (report.retracted > 0) rows.push_back({"retracted", absl::StrCat(report.retracted)});
  if (report.enqueued > 0) rows.push_back({"enqueued", absl::StrCat(report.enqueued)});
  for (const TransferReport::LeftOut& entry : report.left_out) {
    rows.push_back({"left out", absl::StrCat(entry.count),
                    absl::StrCat(entry.cause, " (", entry.example, ")")});
  }
  const v1::Session& session = report.session;
  if (session.progress().front_size() > 0) {
    rows.push_back({"front", TrialsText(session.progress().front_size())});
  } else if (session.has_best_trial()) {
    rows.push_back({"best value", Rounded(session.progress().best_value())});
  } else if (session.has_nearest_trial()) {
    rows.push_back({"none feasible", NearestText(session.progress())});
  }
  PrintTable(rows);
  PrintState(session, /*json=*/false);
}

}  // namespace

void PrintTransferReport(const TransferReport& report, bool json) {
  if (json) {
    PrintReportAsJson(report);
  } else {
    PrintReportAsTable(report);
  }
}

}  // namespace natgrad::cli
