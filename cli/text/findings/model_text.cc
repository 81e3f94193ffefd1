#include "cli/text/findings/model_text.h"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <set>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/text/session_text.h"
#include "client/cpp/text.h"

namespace natgrad::cli {
namespace {

std::string Counted(int64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string FitText(const v1::LearnedModel& model) {
  const std::string results = Counted(model.results(), "result");
  if (model.of_ranks()) return absl::StrCat("to the order of ", results, ", not to their values");
  return model.exact() ? "exact on all " + results : "approximate, to " + results;
}

std::string HeldOutText(const v1::LearnedModel& model) {
  std::vector<std::string> parts;
  if (model.has_held_out_r2()) parts.push_back("R^2 " + Rounded(model.held_out_r2()));
  if (model.has_held_out_rank_correlation()) {
    parts.push_back("rank correlation " + Rounded(model.held_out_rank_correlation()));
  }
  return parts.empty() ? "not measured yet" : absl::StrJoin(parts, ", ");
}

// Terms are products of spins. This prints which values -1 and +1 stand for, for each variable of
// `terms` that is not a spin itself.
void PrintSpinMeanings(const v1::Polynomial& polynomial, std::span<const v1::Term* const> terms) {
  std::set<std::string> shown;
  for (const v1::Term* term : terms)
    shown.insert(term->variables().begin(), term->variables().end());
  Rows meanings;
  bool bits = false;
  for (const v1::BooleanVariable& variable : polynomial.variables()) {
    if (!shown.contains(variable.name())) continue;
    const std::string minus = client::PlainText(variable.minus());
    const std::string plus = client::PlainText(variable.plus());
    bits |= minus == "0" && plus == "1";
    if (plus == "1" && (minus == "0" || minus == "-1")) continue;
    meanings.push_back({variable.name(), "is -1 for " + minus, "and +1 for " + plus});
  }
  if (bits || !meanings.empty()) std::cout << '\n';
  if (bits) std::cout << "  In these terms a bit is -1 for 0 and +1 for 1.\n";
  PrintTable(meanings, "  ");
}

}  // namespace

std::string ProductText(const google::protobuf::RepeatedPtrField<std::string>& variables) {
  return absl::StrJoin(variables, "*");
}

std::string SizeText(const v1::Polynomial& polynomial) {
  const auto& terms = polynomial.terms();
  if (terms.empty() || terms.rbegin()->variables().empty()) return "a constant";
  return absl::StrCat(Counted(terms.size() - (terms[0].variables().empty() ? 1 : 0), "term"),
                      " of order up to ", terms.rbegin()->variables_size(), " in ",
                      Counted(polynomial.variables_size(), "variable"));
}

Rows ModelSummary(const v1::LearnedModel& model) {
  return {{"model", SizeText(model.polynomial())},
          {"fit", FitText(model)},
          {"held out", HeldOutText(model)}};
}

void PrintModel(const v1::LearnedModel& model) {
  Rows summary = ModelSummary(model);
  std::vector<const v1::Term*> terms;
  for (const v1::Term& term : model.polynomial().terms()) {
    if (term.variables().empty()) {
      summary.push_back({"constant", Rounded(term.coefficient())});
    } else {
      terms.push_back(&term);
    }
  }
  std::cout << "\nlearned\n";
  PrintTable(summary, "  ");

  // Coefficients are compared as floats, so that rounding error does not shuffle equal couplings.
  std::ranges::stable_sort(terms, {}, [](const v1::Term* term) {
    return -static_cast<float>(std::abs(term->coefficient()));
  });
  Rows rows;
  for (const v1::Term* term : terms) {
    rows.push_back({ProductText(term->variables()), Rounded(term->coefficient())});
  }
  PrintFirstRows({"LARGEST TERMS", "COEFFICIENT"}, std::move(rows));
  terms.resize(std::min(terms.size(), kShown));
  PrintSpinMeanings(model.polynomial(), terms);
}

}  // namespace natgrad::cli
