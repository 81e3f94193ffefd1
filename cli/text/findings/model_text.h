// Polynomials and learned models in words.
#pragma once

#include <string>

#include "cli/text/terminal.h"
#include "natgrad/v1/distribution.pb.h"

namespace natgrad::cli {

// Such as "x1*x2".
std::string ProductText(const google::protobuf::RepeatedPtrField<std::string>& variables);

// Such as "3 terms of order up to 2 in 2 variables".
std::string SizeText(const v1::Polynomial& polynomial);

// Rows for the model's size, whether it is exact, and how well it predicts held-out results.
Rows ModelSummary(const v1::LearnedModel& model);

// Prints the model's summary and its largest terms.
void PrintModel(const v1::LearnedModel& model);

}  // namespace natgrad::cli
