// What a worker reads. Nothing here starts a simulator.
#include <cmath>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/jobs/job_formulas.h"
#include "client/cpp/space.h"
#include "client/table/cell.h"
#include "client/worker/drivers/dakota_results.h"
#include "client/worker/job/job.h"
#include "client/worker/progress/curve_reader.h"
#include "server/spec/space_codec.h"
#include "server/spec/spec.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/scratch_folder.h"

namespace natgrad::fuzz {
namespace {

absl::StatusOr<worker::Job> LoadJobText(const std::string& text) {
  static const ScratchFolder folder;
  NATGRAD_RETURN_IF_ERROR(worker::WriteFile(folder.path() / "deck", "r1 {{r}}\n"));
  NATGRAD_RETURN_IF_ERROR(worker::WriteFile(folder.path() / "job.toml", text));
  return worker::LoadJob(folder.path() / "job.toml", std::nullopt, cli::ExamineFormulas);
}

absl::Status ReadNumber(const std::string& text) {
  NATGRAD_ASSIGN_OR_RETURN(const double number, table::ParseNumber(text));
  Require(std::isnan(number) || Must(table::ParseNumber(NumberText(number))) == number,
          "the number does not read back");
  return absl::OkStatus();
}

absl::StatusOr<worker::Source> SourceOf(char sort, const std::string& place) {
  if (sort == 'c') return worker::Source{worker::CsvColumn{place}};
  if (sort == 'j') {
    NATGRAD_ASSIGN_OR_RETURN(worker::JsonPath path, worker::JsonPath::Parse(place));
    return worker::Source{std::move(path)};
  }
  if (place.empty()) return worker::Source{};
  NATGRAD_ASSIGN_OR_RETURN(worker::NumberPattern pattern, worker::NumberPattern::Create(place));
  return worker::Source{std::move(pattern)};
}

// `place` is a pattern for the sort g, and otherwise the heading of the value's column.
absl::Status ReadCurve(char sort, const std::string& place, const std::string& output) {
  worker::ProgressSource source{worker::ProgressColumns{.value = place, .step = "step"}};
  if (sort == 'g') {
    NATGRAD_ASSIGN_OR_RETURN(source.place, worker::ProgressPattern::Create(place));
  }
  double last_step = -1;
  worker::CurveReader reader(source, [&](worker::CurvePoint point) {
    Require(std::isfinite(point.step) && point.step >= 0 && point.step > last_step,
            "the server would not take the step");
    last_step = point.step;
  });
  reader.Consume(output.substr(0, output.size() / 2));
  reader.Consume(output.substr(output.size() / 2));
  reader.EndLine();
  return last_step < 0 ? absl::NotFoundError(reader.WhyEmpty()) : absl::OkStatus();
}

}  // namespace

absl::Status JobFile(const std::string& input) {
  NATGRAD_ASSIGN_OR_RETURN(const worker::Job job, LoadJobText(input));
  const absl::StatusOr<v1::Spec> spec = server::CompleteSpec(job.session.spec(), 1);
  const absl::Status status =
      spec.ok() ? server::SpaceCodec::Create(*spec).status() : spec.status();
  return worker::Locate(job, Within("session.spec", status));
}

absl::Status TemplateText(const std::string& input) {
  static const worker::Shapes shapes = {{"r", {}},
                                        {"kind", {}},
                                        {"x", {3}},
                                        {"on", {.condition = "kind == 'a'"}},
                                        {"off", {.condition = "kind == 'b'"}},
                                        {"s", {10}},
                                        {"turn", worker::ShapeOf(client::Rotation("turn", 3))},
                                        {"pose", worker::ShapeOf(client::RigidMotion("pose", 2))}};
  NATGRAD_ASSIGN_OR_RETURN(const auto parsed, worker::Template::Parse(input, shapes));
  using Numbers = std::vector<double>;
  worker::Values values;
  values["r"] = client::MakeValue(0.5);
  values["on"] = client::MakeValue(1.5);
  values["kind"] = client::MakeValue("a \"b\"");
  for (const double element : {1, 2, 3}) values["x"].mutable_array()->add_values(element);
  values["s"].mutable_spins()->set_data("\x81\x02");
  values["s"].mutable_spins()->set_size(10);
  values["turn"] = client::MakeArray(Numbers{0, 0, 1, 1, 0, 0, 0, 1, 0}, 3);
  values["pose"] = client::MakeArray(Numbers{0, -1, 7, 1, 0, 8, 0, 0, 1}, 3);
  NATGRAD_RETURN_IF_ERROR(parsed.CheckFormats(values));
  const std::string text = parsed.Render(values);
  Require(input.find("{{") != std::string::npos || text == input, "plain text was changed");
  Require(!parsed.RenderWords(values).empty(), "an argument vanished");
  return absl::OkStatus();
}

// The first line is n (a number), or p, j or c with a pattern, JSON path or column, or g or t with
// the pattern or column of a growing log or table. Output follows.
absl::Status Measurement(const std::string& input) {
  const auto [head, output] = SplitLine(input);
  if (head.empty() || head[0] == 'n') return ReadNumber(output);
  if (head[0] == 'g' || head[0] == 't') return ReadCurve(head[0], head.substr(1), output);
  NATGRAD_ASSIGN_OR_RETURN(const worker::Source source, SourceOf(head[0], head.substr(1)));
  worker::Outputs outputs({.text = output, .cut = head[0] == 'P'}, {});
  const absl::Status all = outputs.Numbers(source, {"a", "b"}).status();
  return outputs.Number(source).ok() ? absl::OkStatus() : all;
}

absl::Status DriverResults(const std::string& input) {
  static const worker::Job nomad = Must(LoadJobText(R"(
    name = "nomad"
    space.r = { type = "real", lower = 0, upper = 1 }
    simulator = { command = ["true"], nomad.outputs = "OBJ PB -" })"));
  worker::Outputs outputs({.text = input}, {});
  v1::Result result;
  const bool fits_nomad = nomad.simulator->driver->Read(v1::Trial(), outputs, result).ok();
  Require(!fits_nomad || result.constraints_size() == 1, "a constraint is missing");
  NATGRAD_ASSIGN_OR_RETURN(const auto dakota, worker::ParseDakotaResults(input));
  Require(dakota.labels.size() == dakota.values.size(), "labels and values differ in number");
  return absl::OkStatus();
}

}  // namespace natgrad::fuzz
