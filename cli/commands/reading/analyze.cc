// `natgrad analyze` analyzes a polynomial: a session's learned model, or one that the user types.
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/embedded.h"
#include "cli/exit_code.h"
#include "cli/flag_values.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/text/findings/analysis_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/worker/process/files.h"

namespace natgrad::cli {
namespace {

struct AnalyzeArguments {
  std::string session;
  ServerArguments server;
  std::optional<std::string> polynomial;
  std::optional<std::string> file;
  bool maximize = false;
  bool json = false;

  // The optional parts of the analysis.
  bool geometry = false;
  bool flows = false;
  bool critical_points = false;
  bool facets = false;
  bool all = false;

  // The exponential family that those parts study, and where its flows start.
  std::string family;
  std::string statistics;
  bool hierarchical = false;
  std::string start_expectation;
  std::string start_natural;
  std::string parameterization;
  std::optional<double> duration;
};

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

v1::Family FamilyOf(const AnalyzeArguments& arguments) {
  v1::Family family;
  if (v1::FamilyKind kind{};
      v1::FamilyKind_Parse("FAMILY_KIND_" + absl::AsciiStrToUpper(arguments.family), &kind)) {
    family.set_kind(kind);
  }
  family.set_hierarchical(arguments.hierarchical);
  for (const absl::string_view product :
       absl::StrSplit(arguments.statistics, ',', absl::SkipWhitespace())) {
    v1::Statistic& statistic = *family.add_statistics();
    for (const absl::string_view name :
         absl::StrSplit(product, absl::ByAnyChar("* "), absl::SkipEmpty())) {
      statistic.add_variables(std::string(name));
    }
  }
  return family;
}

// The request without the polynomial or session that is to be analyzed.
absl::StatusOr<v1::AnalyzeRequest> RequestOf(const AnalyzeArguments& arguments) {
  v1::AnalyzeRequest request;
  if (arguments.maximize) request.set_direction(v1::DIRECTION_MAXIMIZE);
  request.set_geometry(arguments.geometry || arguments.all);
  request.set_flows(arguments.flows || arguments.all);
  request.set_critical_points(arguments.critical_points || arguments.all);
  request.set_facets(arguments.facets || arguments.all);
  NATGRAD_RETURN_IF_ERROR(RequireUtf8("--statistics", arguments.statistics));
  if (const v1::Family family = FamilyOf(arguments); family.ByteSizeLong() > 0) {
    *request.mutable_family() = family;
  }
  if (!arguments.start_expectation.empty() || !arguments.start_natural.empty()) {
    v1::Start& start = *request.mutable_start();
    NATGRAD_RETURN_IF_ERROR(ReadNumbers("--start-expectation", arguments.start_expectation,
                                        *start.mutable_expectation()));
    NATGRAD_RETURN_IF_ERROR(
        ReadNumbers("--start-natural", arguments.start_natural, *start.mutable_natural()));
  }
  if (!arguments.parameterization.empty()) {
    request.set_parameterization(arguments.parameterization == "natural"
                                     ? v1::PARAMETERIZATION_NATURAL
                                     : v1::PARAMETERIZATION_EXPECTATION);
  }
  if (arguments.duration) request.set_duration(*arguments.duration);
  return request;
}

absl::StatusOr<v1::AnalyzeResponse> AnalyzeText(const AnalyzeArguments& arguments,
                                                v1::AnalyzeRequest request) {
  const absl::StatusOr<std::string> text =
      arguments.file ? worker::ReadFile(*arguments.file, kMaxPolynomialFileBytes)
                     : *arguments.polynomial;
  if (!text.ok()) return ExitWith(kBadInput, text.status().message());
  const std::string source = arguments.file.value_or("--polynomial");
  NATGRAD_RETURN_IF_ERROR(RequireUtf8(source, *text));
  request.set_polynomial(*text);

  NATGRAD_ASSIGN_OR_RETURN(const auto server, StartServer({}, Logging::kWarnings));
  NATGRAD_ASSIGN_OR_RETURN(const client::Client client, Connect({server->address()}, {}));
  absl::StatusOr<v1::AnalyzeResponse> response = client.Analyze(request);
  const std::optional<FieldViolation> violation = ViolationOf(response.status());
  if (violation && violation->field == "polynomial") return FieldError(source, violation->cause);
  return response;
}

absl::StatusOr<v1::AnalyzeResponse> AnalyzeSession(const AnalyzeArguments& arguments,
                                                   v1::AnalyzeRequest request) {
  NATGRAD_ASSIGN_OR_RETURN(const ServerConnection connection, ConnectToServer(arguments.server));
  request.set_session_id(arguments.session);
  return connection.client.Analyze(request);
}

absl::Status Analyze(const AnalyzeArguments& arguments) {
  const bool typed = arguments.polynomial || arguments.file;
  if (!typed && arguments.session.empty()) {
    return absl::InvalidArgumentError("give a SESSION, --polynomial or --file");
  }
  NATGRAD_ASSIGN_OR_RETURN(const v1::AnalyzeRequest request, RequestOf(arguments));
  const absl::StatusOr<v1::AnalyzeResponse> response =
      typed ? AnalyzeText(arguments, request) : AnalyzeSession(arguments, request);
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

void AddFamilyFlags(Command& command, AnalyzeArguments& arguments) {
  const std::string group = "For a few variables";
  command.Add("--geometry", &arguments.geometry, "Parameters, entropy and gradients at the start",
              {.group = group});
  command.Add("--flows", &arguments.flows, "Vanilla and natural gradient flows from the start",
              {.group = group});
  command.Add("--critical-points", &arguments.critical_points, "Of the natural flow, with types",
              {.group = group});
  command.Add("--facets", &arguments.facets, "Of the marginal polytope", {.group = group});
  command.Add("--all", &arguments.all, "All four", {.group = group});
  command.Add("--family", &arguments.family, "The exponential family [independence]",
              {.group = group,
               .excludes = {"--statistics"},
               .choices = {"independence", "pairwise", "saturated", "terms"}});
  command.Add("--statistics", &arguments.statistics, "Or its own, as in 'x2, x1*x2'",
              {.group = group});
  command.Add("--hierarchical", &arguments.hierarchical, "Add every factor of a statistic",
              {.group = group});
  command.Add("--start-expectation", &arguments.start_expectation, "The start, as eta [uniform]",
              {.value_name = "X,Y,...", .group = group});
  command.Add("--start-natural", &arguments.start_natural,
              "As theta, for the statistics that are left",
              {.value_name = "X,Y,...", .group = group});
  command.Add("--parameterization", &arguments.parameterization, "Of the flows [both]",
              {.group = group, .choices = {"natural", "expectation"}});
  command.Add("--duration", &arguments.duration, "Cut the flows off at this time [at their end]",
              {.group = group});
}

}  // namespace

Command AnalyzeCommand() {
  const auto arguments = std::make_shared<AnalyzeArguments>();
  Command command{
      .name = "analyze",
      .summary = "Bound the optimum of a learned or typed polynomial",
      .examples =
          {"natgrad analyze glass --data natgrad-data", "natgrad analyze --file couplings.txt",
           "natgrad analyze --polynomial 'x1 + 2 x2 + 3 x1 x2' --all --start-expectation -0.8,0.5"},
      .run = [arguments] { return Analyze(*arguments); }};
  command.Add("SESSION", &arguments->session, "The session whose model to analyze",
              {.must_be_utf8 = true});
  AddServerOrDataFlags(command, arguments->server);
  command.Add("--polynomial", &arguments->polynomial,
              "In spins, or in bits as in 'bits: a, b; a - 2 a b'", {.excludes = {"SESSION"}});
  command.Add("--file", &arguments->file, "The same from a file, whose lines are summed",
              {.value_name = "FILE", .excludes = {"SESSION", "--polynomial"}});
  command.Add("--maximize", &arguments->maximize, "A session has its own direction",
              {.excludes = {"SESSION"}});
  AddJsonFlag(command, arguments->json);
  AddFamilyFlags(command, *arguments);
  return command;
}

}  // namespace natgrad::cli
