// The parts of a trial that the CSV and JSON forms spell in the same way.
#pragma once

#include <string>
#include <vector>

#include "natgrad/v1/trial.pb.h"

namespace natgrad::server {

// Such as "completed".
std::string TrialStateName(v1::TrialState state);

// "reported", "not_finite" or "killed". Empty for a trial that has not failed.
std::string FailureKindName(v1::FailureKind kind);

// The shortest decimal that reads back exactly, or "NaN", "Infinity" or "-Infinity".
std::string ExactNumberText(double number);

// Whether the value is a vector, a matrix, spins or bits.
bool HasElements(const v1::Value& value);

// An array's numbers, row after row. Spins are +1 or -1, and bits are 0 or 1. A scalar has none.
std::vector<double> ElementsOf(const v1::Value& value);

// The length of a matrix's rows. Zero for every other value.
int RowLengthOf(const v1::Value& value);

}  // namespace natgrad::server
