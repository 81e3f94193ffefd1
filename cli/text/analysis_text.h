#pragma once

#include "natgrad/v1/analysis.pb.h"

namespace natgrad::cli {

// In words and tables. Of a flow it gives only the end.
void PrintAnalysis(const v1::AnalyzeResponse& analysis);

}  // namespace natgrad::cli
