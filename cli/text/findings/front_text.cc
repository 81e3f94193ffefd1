#include "cli/text/findings/front_text.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "cli/text/session_text.h"

namespace natgrad::cli {
namespace {

// How many members the table of a larger front has. With its notes, it fits a screen of 24 rows.
constexpr int kFrontRows = 15;
// The width of the table in a file or a pipe. It is a choice of layout: about ten parameters fit.
constexpr size_t kFrontColumnsInFile = 160;
constexpr char kFrontIndent[] = "  ";

std::vector<std::string> ObjectiveCells(const v1::FrontMember& member, bool noisy) {
  std::vector<std::string> cells = {
      absl::StrCat(member.trial().id(), member.beyond_thresholds() ? "*" : "")};
  for (int i = 0; i < member.values_size(); ++i) {
    cells.push_back(Rounded(member.values(i)));
    if (i < member.standard_errors_size()) {
      absl::StrAppendFormat(&cells.back(), " ± %.2g", member.standard_errors(i));
    }
  }
  if (noisy) {
    cells.push_back(member.results() == 1 ? "1 (unconfirmed)" : absl::StrCat(member.results()));
  }
  return cells;
}

// Four digits are enough to see how a parameter changes along the front.
std::string ParameterCell(const v1::Trial& trial, const std::string& name) {
  const auto value = trial.params().find(name);
  if (value == trial.params().end()) return "-";
  return value->second.has_real() ? absl::StrFormat("%.4g", value->second.real())
                                  : ShortText(value->second);
}

// Adds a column for each parameter in turn while the table fits. Returns how many are left out.
int AddParameterColumns(const v1::Spec& spec, const v1::Front& front, Rows& rows) {
  const TerminalSize size = isatty(STDOUT_FILENO) != 0
                                ? SizeOfTerminal(STDOUT_FILENO)
                                : TerminalSize{.columns = kFrontColumnsInFile};
  const auto fits = [&](const std::string& line) { return CutToWidth(line, size) == line; };
  for (int i = 0; i < spec.parameters_size(); ++i) {
    const std::string& name = spec.parameters(i).name();
    Rows wider = rows;
    wider.front().push_back(name);
    for (int member = 0; member < front.members_size(); ++member) {
      wider[member + 1].push_back(ParameterCell(front.members(member).trial(), name));
    }
    if (!std::ranges::all_of(TableLines(wider, kFrontIndent), fits)) {
      return spec.parameters_size() - i;
    }
    rows = std::move(wider);
  }
  return 0;
}

// Such as "hypervolume 12.5, from the reference point mass = 3, gain = 40".
std::string HypervolumeText(const v1::Front& front) {
  const auto coordinate = [](std::string* out, const v1::FrontAxis& axis) {
    absl::StrAppend(out, axis.objective().metric(), " = ", Rounded(axis.reference()));
  };
  return Printable(absl::StrCat(
      "hypervolume ", Rounded(front.hypervolume()),
      front.has_hypervolume_error() ? absl::StrFormat(" ± %.2g", front.hypervolume_error()) : "",
      ", from the reference point ", absl::StrJoin(front.objectives(), ", ", coordinate),
      front.hypervolume() == 0 ? ", which no trial beats in every objective" : ""));
}

}  // namespace

absl::StatusOr<std::optional<v1::Front>> FetchFront(const client::Session& session,
                                                    const v1::Session& state, bool whole) {
  if (!SeeksFront(state)) return std::nullopt;
  NATGRAD_ASSIGN_OR_RETURN(v1::Front front,
                           whole ? session.GetFront() : session.GetFrontSpread(kFrontRows));
  return front;
}

Rows FrontSpanRows(const v1::Front& front) {
  Rows rows;
  for (const v1::FrontAxis& axis : front.objectives()) {
    if (!axis.has_best()) continue;
    rows.push_back({axis.objective().metric(), "best " + Rounded(axis.best()),
                    "worst " + Rounded(axis.worst())});
  }
  return rows;
}

void PrintFront(const v1::Spec& spec, const v1::Front& front) {
  if (front.members().empty()) return;
  Rows rows = {{"TRIAL"}};
  for (const v1::Objective& objective : spec.objectives()) {
    rows.front().push_back(objective.metric());
  }
  if (spec.noisy()) rows.front().emplace_back("RESULTS");
  for (const v1::FrontMember& member : front.members()) {
    rows.push_back(ObjectiveCells(member, spec.noisy()));
  }
  const int hidden = AddParameterColumns(spec, front, rows);

  std::cout << "\nthe front: " << TrialsText(front.size()) << " that no other dominates";
  if (front.members_size() < front.size()) {
    std::cout << "; here are " << front.members_size() << " from all over it";
  }
  std::cout << '\n';
  PrintTable(rows, kFrontIndent);
  if (std::ranges::any_of(front.members(), &v1::FrontMember::beyond_thresholds)) {
    std::cout << "  * beyond a threshold\n";
  }
  if (hidden > 0) {
    std::cout << "  (" << hidden << (hidden == 1 ? " parameter does" : " parameters do")
              << " not fit)\n";
  }
  std::cout << '\n';
  if (front.has_hypervolume()) std::cout << HypervolumeText(front) << '\n';
  std::cout
      << "With every digit: `natgrad export --front` gives all, `natgrad show --trial N` one.\n";
  if (spec.noisy()) std::cout << "Those give single draws, while this table has their means.\n";
}

}  // namespace natgrad::cli
