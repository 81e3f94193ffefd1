// Sessions in words, and as JSON.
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

// A table after a blank line, unless there are no rows.
void PrintFirstRows(const std::vector<std::string>& header, Rows rows);

// "active" for SESSION_STATE_ACTIVE.
std::string LastWord(const std::string& enumerator);
std::string StateName(v1::SessionState state);
std::string StateName(v1::TrialState state);

// Six significant digits.
std::string Rounded(double number);
// Such as "120 of 500".
std::string EvaluationsText(const v1::Progress& progress, const v1::Budget& budget);
// Such as "1m12s".
std::string DurationText(const google::protobuf::Duration& duration);
// Such as "120 of 500 evaluations, best 0.3, 8 running, 1m12s".
std::string ProgressText(const v1::Progress& progress, const v1::Budget& budget);
// The objective, the target and the limits.
std::string GoalText(const v1::Session& session);
// One line, with rounded numbers and only the first of an array's.
std::string ShortText(const v1::Value& value);
// A printable line that says whether the session goes on.
std::string StateSentence(const v1::Session& session);

// That line, or all of the session as JSON.
void PrintState(const v1::Session& session, bool json);
// The settings, the counts, the best or nearest trial, and its limits.
void PrintSession(const v1::Session& session);
void PrintDistribution(const v1::Spec& spec, const v1::Distribution& distribution);

}  // namespace natgrad::cli
