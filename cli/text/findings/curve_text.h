// Trials' measurements in mid-run, in words and tables.
#pragma once

#include <string>
#include <vector>

#include "cli/text/terminal.h"
#include "client/cpp/client.h"
#include "client/cpp/json_writer.h"

namespace natgrad::cli {

// How far a running trial has come.
struct RunningTrial {
  int64_t id = 0;
  std::string worker;
  v1::Measurement last;
};

// Asks the server for the running trials that have a measurement. Empty also if the call fails,
// since the rest of a session is worth showing without them.
std::vector<RunningTrial> FetchRunningTrials(const client::Session& session,
                                             const v1::Progress& progress);

// Such as "step 30 of 100", or "step 30" until a trial has run to its end.
std::string StepText(double step, const v1::CurveSummary& summary);

// A row for each trial, with its id, its step, its value so far and its worker.
Rows RunningTrialRows(const std::vector<RunningTrial>& trials, const v1::CurveSummary& summary);

// Each of these two adds nothing if there are no trials. The JSON member is `running_trials`.
void PrintRunningTrials(const std::vector<RunningTrial>& trials, const v1::CurveSummary& summary);
void WriteRunningTrials(const std::vector<RunningTrial>& trials, client::JsonWriter& json);

// Prints a trial's last measurement and the value that the search assumes, if it has them.
void PrintCurveEnd(const v1::Trial& trial, const v1::CurveSummary& summary);

// Prints a heading, and a row with every digit for each measurement.
void PrintCurveTable(const v1::Curve& curve);

}  // namespace natgrad::cli
