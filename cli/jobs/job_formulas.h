// Tells the worker what it must know about a job's formulas, with the server's own code.
#pragma once

#include "absl/status/statusor.h"
#include "client/worker/formula_facts.h"

namespace natgrad::cli {

// The worker::FormulaExaminer of every command that loads a job.
absl::StatusOr<worker::FormulaFacts> ExamineFormulas(const v1::Spec& spec);

}  // namespace natgrad::cli
