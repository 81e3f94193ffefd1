#include "client/worker/drivers/dakota.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "client/worker/drivers/dakota_parameters.h"
#include "client/worker/drivers/dakota_results.h"
#include "client/worker/drivers/inactive_values.h"
#include "client/worker/output/printed_text.h"
#include "client/worker/result/gradient.h"
#include "client/worker/simulator.h"

namespace natgrad::worker {
namespace {

// The keys of [simulator.dakota] keep the meaning of Dakota's keywords of the same names.
struct Dakota : Driver {
  std::vector<std::string> Metrics() const override {
    return {request.responses.begin() + request.calibration_terms, request.responses.end()};
  }

  bool HasResiduals() const override { return request.calibration_terms > 0; }

  bool HasGradient() const override { return request.gradient_of.has_value(); }

  absl::Status Prepare(const v1::Trial& trial, const std::filesystem::path& folder,
                       Invocation& invocation) const override {
    const std::string parameters = Tagged(parameters_file, trial.id());
    const std::string results = Tagged(results_file, trial.id());
    for (std::string& word : invocation.command) {
      absl::StrReplaceAll({{"{PARAMETERS}", parameters}, {"{RESULTS}", results}}, &word);
    }
    if (!verbatim) invocation.command.insert(invocation.command.end(), {parameters, results});
    invocation.environment.insert({{"PATH", search_path},
                                   {"DAKOTA_PARAMETERS_FILE", parameters},
                                   {"DAKOTA_RESULTS_FILE", results}});
    return WriteFile(folder / parameters,
                     DakotaParameters(spec, WithInactiveValues(trial, inactive), request,
                                      invocation.command.front()));
  }

  absl::Status Read(const v1::Trial& trial, Outputs& outputs, v1::Result& result) const override {
    NATGRAD_ASSIGN_OR_RETURN(const Tail* tail, outputs.Text(Tagged(results_file, trial.id())));
    NATGRAD_RETURN_IF_ERROR(RefuseUtf16(*tail));
    if (tail->cut) return absl::OutOfRangeError("the results file is larger than 8 MiB");
    NATGRAD_ASSIGN_OR_RETURN(const DakotaResults results, ParseDakotaResults(tail->text));
    const std::vector<std::string>& responses = request.responses;
    if (results.values.size() != responses.size()) {
      return absl::InvalidArgumentError(absl::StrCat("the results file has ", results.values.size(),
                                                     " values for ", responses.size(),
                                                     " responses"));
    }
    for (size_t i = 0; i < responses.size(); ++i) {
      if (labeled && results.labels[i] != responses[i]) {
        return absl::InvalidArgumentError(absl::StrCat(
            "value ", i + 1, " of the results file lacks the label \"", responses[i], "\""));
      }
      if (i < request.calibration_terms) {
        result.add_residuals(results.values[i]);
        continue;
      }
      (*result.mutable_metrics())[responses[i]] =
          IsConstraint(responses[i]) ? FiniteConstraint(results.values[i]) : results.values[i];
    }
    if (!request.gradient_of) return absl::OkStatus();
    // A driver that ignores the active set vector writes every gradient.
    const size_t count = results.gradients.size();
    if (count != 1 && count != responses.size()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the results file has ", count, " gradients, and one was asked for"));
    }
    return SetGradient(spec, trial, results.gradients[count == 1 ? 0 : *request.gradient_of],
                       result);
  }

  std::string Tagged(const std::string& file, int64_t trial_id) const {
    return file_tag ? absl::StrCat(file, ".", trial_id) : file;
  }

  bool IsConstraint(const std::string& response) const {
    return std::ranges::count(spec.objectives(), response, &v1::Objective::metric) == 0 &&
           std::ranges::count(spec.constraints(), response, &v1::Constraint::metric) > 0;
  }

  v1::Spec spec;
  DakotaRequest request;
  Values inactive;
  std::string parameters_file;
  std::string results_file;
  std::string search_path;
  bool labeled = false;
  bool file_tag = false;
  bool verbatim = false;
};

std::vector<std::string> ReadTexts(const Entry& list) {
  std::vector<std::string> texts;
  for (const Entry& item : list.Items()) texts.push_back(item.Text());
  return texts;
}

std::string ReadFileName(const Entry& entry, const std::string& otherwise) {
  const std::string name = entry ? entry.Text() : otherwise;
  if (name.empty() || name.find('/') != std::string::npos) entry.Fail("must be a name without a /");
  return name;
}

// Refuses names and options that a parameters file cannot hold: the format has one line for each
// value, and no escapes.
void RequireWritable(const Entry& section, const v1::Spec& spec, const DakotaRequest& request) {
  const auto refuse = [&](const std::string& text, const char* characters, const char* what) {
    if (text.find_first_of(characters) == std::string::npos) return;
    section.Fail(absl::StrCat("a parameters file cannot hold \"", text, "\", which has ", what));
  };
  const auto label = [&](const std::string& text) { refuse(text, " \t\r\n", "white space"); };
  const auto value = [&](const std::string& text) {
    refuse(text, "\r\n\"", "a line end or a quotation mark");
  };
  std::ranges::for_each(request.responses, label);
  std::ranges::for_each(request.components, value);
  for (const v1::Parameter& parameter : spec.parameters()) {
    label(parameter.name());
    for (const v1::Value& option : parameter.choice().options()) value(option.text());
    for (const v1::Value& option : parameter.ordinal().options()) value(option.text());
  }
}

// Returns the labels of the calibration terms. The entry is either a list of labels or a count,
// which gets Dakota's default labels.
std::vector<std::string> ReadCalibrationTerms(const Entry& entry) {
  constexpr int kMaxTerms = 100'000;  // The server's limit on residuals.
  if (!entry || entry.type() == Entry::Type::kList) return ReadTexts(entry);
  std::vector<std::string> labels(entry.Integer(1, kMaxTerms));
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = absl::StrCat("least_sq_term_", i + 1);
  return labels;
}

DakotaRequest ReadRequest(const Entry& section, const v1::Spec& spec) {
  const Entry format = section["format"];
  DakotaRequest request{.aprepro = format && format.Word({"standard", "aprepro"}) == "aprepro",
                        .responses = ReadTexts(section["responses"]),
                        .components = ReadTexts(section["analysis_components"])};
  std::vector<std::string>& responses = request.responses;
  if (std::set(responses.begin(), responses.end()).size() < responses.size()) {
    section["responses"].Fail("has a name twice");
  }
  const std::string& objective = spec.objectives(0).metric();
  const std::vector<std::string> terms = ReadCalibrationTerms(section["calibration_terms"]);
  if (responses.empty()) {
    responses = ObjectiveNames(spec);
    for (const v1::Constraint& limit : spec.constraints()) {
      if (std::ranges::count(responses, limit.metric()) == 0) responses.push_back(limit.metric());
    }
    // The calibration terms stand for the first objective.
    if (!terms.empty()) responses.erase(responses.begin());
  }
  for (const std::string& response : responses) {
    if (!spec.derived().contains(response)) continue;
    section["responses"].Fail(absl::StrCat("must name the driver's own outputs in their order; \"",
                                           response, "\" is a derived value"));
  }
  responses.insert(responses.begin(), terms.begin(), terms.end());
  request.calibration_terms = std::ssize(terms);
  if (const Entry gradients = section["gradients"]; gradients && gradients.Boolean()) {
    if (!terms.empty()) gradients.Fail("cannot be asked of calibration_terms");
    request.gradient_of = std::ranges::find(responses, objective) - responses.begin();
    if (request.gradient_of == responses.size()) gradients.Fail("needs the goal among `responses`");
  }
  return request;
}

}  // namespace

std::shared_ptr<const Driver> ReadDakota(const Entry& section, const v1::Spec& spec,
                                         const std::filesystem::path& job_folder) {
  section.Allow({"format", "responses", "calibration_terms", "gradients", "labeled",
                 "analysis_components", "parameters_file", "results_file", "file_tag", "verbatim",
                 "inactive"});
  auto dakota = std::make_shared<Dakota>();
  dakota->spec = spec;
  dakota->request = ReadRequest(section, spec);
  RequireWritable(section, spec, dakota->request);
  dakota->inactive = ReadInactiveValues(section["inactive"], spec);
  dakota->parameters_file = ReadFileName(section["parameters_file"], "params.in");
  dakota->results_file = ReadFileName(section["results_file"], "results.out");
  const auto is_set = [&](const char* key) { return section[key] && section[key].Boolean(); };
  dakota->labeled = is_set("labeled");
  dakota->file_tag = is_set("file_tag");
  dakota->verbatim = is_set("verbatim");
  // Drivers expect to find their tools in the trial's folder and beside the job file.
  const char* path = std::getenv("PATH");
  dakota->search_path =
      absl::StrCat(".:", job_folder.string(), ":", path != nullptr ? path : "/usr/bin:/bin");
  return dakota;
}

}  // namespace natgrad::worker
