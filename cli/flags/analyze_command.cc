#include "cli/flags/command_line.h"

namespace natgrad::cli {
namespace {

void AddFamilyParts(CLI::App& app, AnalysisArguments& given) {
  app.option_defaults()->group("For a few variables");
  app.add_flag("--geometry", given.geometry, "Parameters, entropy and gradients at the start");
  app.add_flag("--flows", given.flows, "Vanilla and natural gradient flows from the start");
  app.add_flag("--critical-points", given.critical_points, "Of the natural flow, with types");
  app.add_flag("--facets", given.facets, "Of the marginal polytope");
  app.add_flag("--all", given.all, "All four");
  app.add_option("--family", given.family, "The exponential family [independence]")
      ->transform(
          CLI::IsMember({"independence", "pairwise", "saturated", "terms"}, CLI::ignore_case))
      ->excludes(app.add_option("--statistics", given.statistics, "Or its own, as in 'x2, x1*x2'"));
  app.add_flag("--hierarchical", given.hierarchical, "Add every factor of a statistic");
  app.add_option("--start-expectation", given.start_expectation, "The start, as eta [uniform]")
      ->type_name("X,Y,...");
  app.add_option("--start-natural", given.start_natural,
                 "As theta, for the statistics that are left")
      ->type_name("X,Y,...");
  app.add_option("--parameterization", given.parameterization, "Of the flows [both]")
      ->transform(CLI::IsMember({"natural", "expectation"}, CLI::ignore_case));
  app.add_option("--duration", given.duration, "Cut the flows off at this time [at their end]");
}

}  // namespace

void AddAnalyzeCommand(CommandLine& line) {
  Arguments& arguments = line.arguments();
  CLI::App& app = line.Add(
      Analyze, "analyze", "Bound the optimum of a learned or typed polynomial",
      "natgrad analyze glass --data natgrad-data\n"
      "  natgrad analyze --file couplings.txt\n"
      "  natgrad analyze --polynomial 'x1 + 2 x2 + 3 x1 x2' --all --start-expectation -0.8,0.5");
  AnalysisArguments& given = arguments.analysis;
  CLI::Option* session =
      app.add_option("SESSION", arguments.session, "The session whose model to analyze");
  line.AddServerOrData(app);
  CLI::Option* text = app.add_option("--polynomial", given.polynomial,
                                     "In spins, or in bits as in 'bits: a, b; a - 2 a b'");
  app.add_option("--file", given.file, "The same from a file, whose lines are summed")
      ->type_name("FILE")
      ->excludes(session, text->excludes(session));
  app.add_flag("--maximize", given.maximize, "A session has its own direction")->excludes(session);
  line.AddJson(app);
  AddFamilyParts(app, given);
}

}  // namespace natgrad::cli
