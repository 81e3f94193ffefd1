// Prints sessions and their distributions for people, and formats their numbers and states.
#pragma once

#include <string>
#include <vector>

#include "cli/text/terminal.h"
#include "natgrad/v1/distribution.pb.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::cli {

// The API's JSON form on one line, with the field names of the protos.
std::string Json(const google::protobuf::Message& message);

// Long lists stop after this many rows or numbers.
inline constexpr size_t kShown = 10;

// Prints a blank line and a table of the first kShown rows, or nothing if there are no rows.
void PrintFirstRows(const std::vector<std::string>& header, Rows rows);

// The last word of an enumerator's name in lower case: "active" for SESSION_STATE_ACTIVE.
std::string LastWord(const std::string& enumerator);
std::string StateName(v1::SessionState state);
std::string StateName(v1::TrialState state);

// The number with six significant digits.
std::string Rounded(double number);
// Such as "120 of 500".
std::string EvaluationsText(const v1::Progress& progress, const v1::Budget& budget);
// Such as "1m12s".
std::string DurationText(const google::protobuf::Duration& duration);
// Whether the session has several objectives. Its best trial is then only one end of the front, so
// text for people never presents it as the answer.
inline bool SeeksFront(const v1::Session& session) { return session.spec().objectives_size() > 1; }
// How many trials have a value: the completed ones, less those that were stopped early.
inline int64_t FinishedCount(const v1::Progress& progress) {
  return progress.completed() - progress.curves().stopped_early();
}
// Such as "about 1900 of 4000 steps (48%) and 2h3m". Empty if no step is known to be saved.
std::string SavingsText(const v1::CurveSummary& summary);
// Such as "1 trial" or "23 trials".
std::string TrialsText(int64_t count);
// Such as "120 of 500 evaluations, best 0.3, 8 running, 1m12s", or with "23 on the front".
std::string ProgressText(const v1::Progress& progress, const v1::Budget& budget, bool seeks_front,
                         int64_t waiting = 0);
// The objectives with their thresholds, the target and the limits.
std::string GoalText(const v1::Session& session);
// Such as "stage=layout, team=rf", in the order of the keys.
std::string LabelsText(const v1::Session& session);
// A value on one line, with rounded numbers. A long array is cut after its first elements.
std::string ShortText(const v1::Value& value);
// A printable line that says whether the session goes on.
std::string StateSentence(const v1::Session& session);

// Prints StateSentence or, with `json`, the whole session.
void PrintState(const v1::Session& session, bool json);
// If the session has stopped at its max_stall, says on standard error how to go on.
void NoteHowToPassStall(const v1::Session& session);
// Prints a trial's parameters with every digit, and then its metrics and derived values.
void PrintParametersAndMetrics(const v1::Spec& spec, const v1::Trial& trial);
// Prints the settings, the counts, the best or nearest trial, and that trial's limits. Of a session
// that has a front, it prints no trial.
void PrintSession(const v1::Session& session);
void PrintDistribution(const v1::Spec& spec, const v1::Distribution& distribution);

}  // namespace natgrad::cli
