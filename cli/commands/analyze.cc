#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/embedded.h"
#include "cli/exit_code.h"
#include "cli/service.h"
#include "cli/text/analysis_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/worker/process/files.h"

namespace natgrad::cli {
namespace {

constexpr size_t kMaxPolynomialFileBytes = size_t{1} << 20U;

absl::Status ReadNumbers(const char* flag, const std::string& text,
                         google::protobuf::RepeatedField<double>& numbers) {
  for (const absl::string_view word :
       absl::StrSplit(text, absl::ByAnyChar(", "), absl::SkipEmpty())) {
    if (!absl::SimpleAtod(word, numbers.Add())) {
      return FieldError(flag, absl::StrCat("\"", word, "\" is not a number"));
    }
  }
  return absl::OkStatus();
}

v1::Family FamilyOf(const AnalysisArguments& given) {
  v1::Family family;
  if (v1::FamilyKind kind{};
      v1::FamilyKind_Parse("FAMILY_KIND_" + absl::AsciiStrToUpper(given.family), &kind)) {
    family.set_kind(kind);
  }
  family.set_hierarchical(given.hierarchical);
  for (const absl::string_view product :
       absl::StrSplit(given.statistics, ',', absl::SkipWhitespace())) {
    v1::Statistic& statistic = *family.add_statistics();
    for (const absl::string_view name :
         absl::StrSplit(product, absl::ByAnyChar("* "), absl::SkipEmpty())) {
      statistic.add_variables(std::string(name));
    }
  }
  return family;
}

// All but the subject.
absl::StatusOr<v1::AnalyzeRequest> RequestOf(const AnalysisArguments& given) {
  v1::AnalyzeRequest request;
  if (given.maximize) request.set_direction(v1::DIRECTION_MAXIMIZE);
  request.set_geometry(given.geometry || given.all);
  request.set_flows(given.flows || given.all);
  request.set_critical_points(given.critical_points || given.all);
  request.set_facets(given.facets || given.all);
  NATGRAD_RETURN_IF_ERROR(RequireUtf8("--statistics", given.statistics));
  if (const v1::Family family = FamilyOf(given); family.ByteSizeLong() > 0) {
    *request.mutable_family() = family;
  }
  if (!given.start_expectation.empty() || !given.start_natural.empty()) {
    v1::Start& start = *request.mutable_start();
    NATGRAD_RETURN_IF_ERROR(
        ReadNumbers("--start-expectation", given.start_expectation, *start.mutable_expectation()));
    NATGRAD_RETURN_IF_ERROR(
        ReadNumbers("--start-natural", given.start_natural, *start.mutable_natural()));
  }
  if (!given.parameterization.empty()) {
    request.set_parameterization(given.parameterization == "natural"
                                     ? v1::PARAMETERIZATION_NATURAL
                                     : v1::PARAMETERIZATION_EXPECTATION);
  }
  if (given.duration) request.set_duration(*given.duration);
  return request;
}

absl::StatusOr<v1::AnalyzeResponse> AnalyzeText(const AnalysisArguments& given,
                                                v1::AnalyzeRequest request) {
  const absl::StatusOr<std::string> text =
      given.file ? worker::ReadFile(*given.file, kMaxPolynomialFileBytes) : *given.polynomial;
  if (!text.ok()) return ExitWith(kBadInput, text.status().message());
  const std::string source = given.file.value_or("--polynomial");
  NATGRAD_RETURN_IF_ERROR(RequireUtf8(source, *text));
  request.set_polynomial(*text);

  NATGRAD_ASSIGN_OR_RETURN(const auto server, StartServer({}, Logging::kWarnings));
  NATGRAD_ASSIGN_OR_RETURN(const client::Client client, Connect({server->address()}, {}));
  absl::StatusOr<v1::AnalyzeResponse> response = client.Analyze(request);
  const std::optional<FieldViolation> violation = ViolationOf(response.status());
  if (violation && violation->field == "polynomial") return FieldError(source, violation->cause);
  return response;
}

absl::StatusOr<v1::AnalyzeResponse> AnalyzeSession(const Arguments& arguments,
                                                   v1::AnalyzeRequest request) {
  NATGRAD_ASSIGN_OR_RETURN(const Service service, OpenService(arguments));
  request.set_session_id(arguments.session);
  return service.client.Analyze(request);
}

}  // namespace

absl::Status Analyze(const Arguments& arguments) {
  const AnalysisArguments& given = arguments.analysis;
  const bool typed = given.polynomial || given.file;
  if (!typed && arguments.session.empty()) {
    return absl::InvalidArgumentError("give a SESSION, --polynomial or --file");
  }
  NATGRAD_ASSIGN_OR_RETURN(const v1::AnalyzeRequest request, RequestOf(given));
  const absl::StatusOr<v1::AnalyzeResponse> response =
      typed ? AnalyzeText(given, request) : AnalyzeSession(arguments, request);
  if (absl::IsNotFound(response.status()) || absl::IsUnavailable(response.status())) {
    return {
        response.status().code(),
        absl::StrCat(response.status().message(),
                     "\nA polynomial is given with --polynomial or --file, and needs no server.")};
  }
  NATGRAD_RETURN_IF_ERROR(response.status());
  if (arguments.json) {
    PrintRecord(Json(*response));
  } else {
    PrintAnalysis(*response);
  }
  return absl::OkStatus();
}

}  // namespace natgrad::cli
