// The output of `natgrad analyze` for people.
#pragma once

#include "natgrad/v1/analysis.pb.h"

namespace natgrad::cli {

// Prints the analysis as words and tables. Only the last point of each flow is shown.
void PrintAnalysis(const v1::AnalyzeResponse& analysis);

}  // namespace natgrad::cli
