#include "client/worker/job/job.h"

#include <google/protobuf/text_format.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/cpp/client.h"
#include "server/server.h"
#include "tests/support/status_matchers.h"

namespace natgrad::worker {
namespace {

using ::testing::HasSubstr;

constexpr char kJob[] = R"(name = "job"
[space]
z = { type = "real", lower = 1, upper = 10, log = true }
[space.a]
type = "integer"
lower = 0
upper = 5
[goal]
metric = "loss"
constraints.heat = { upper = 80 }
[budget]
max_evaluations = 10
[search]
algorithm = "auto"
[simulator]
command = ["./simulate", "{{z}}"]
templates = ["input.txt"]
timeout = "1m30s"
[metrics]
loss = 'loss (\S+)'
heat = { file = "heat.txt" }
)";

class JobTest : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_THAT(WriteFile(Path("input.txt"), "\n{{a}}\n"), IsOk()); }

  std::filesystem::path Path(const std::string& name) const { return folder_.path() / name; }

  absl::StatusOr<Job> Load(const std::string& text) const {
    EXPECT_THAT(WriteFile(Path("job.toml"), text), IsOk());
    return LoadJob(Path("job.toml"));
  }

  // What a user is told about the job with one change, by the reader or else by the server.
  std::string ErrorWith(const std::string& from, const std::string& to) const {
    const absl::StatusOr<Job> job = Load(absl::StrReplaceAll(kJob, {{from, to}}));
    if (!job.ok()) return std::string(job.status().message());
    const auto server = Unwrap(server::Server::Start({}));
    const auto created =
        Unwrap(client::Client::Connect(server->address()))
            .CreateSession(job->session.id(), job->session.spec(), job->session.budget());
    return std::string(Locate(*job, created.status()).message());
  }

 private:
  const ScratchFolder folder_ = Unwrap(ScratchFolder::Create());
};

TEST_F(JobTest, ReadsEverySettingAndKeepsTheOrderOfTheSpace) {
  const Job job = Unwrap(Load(R"(name = "all"
    [space]
    z = { type = "Real", lower = 1, upper = 2.5, step = 0.5, initial = 1.5 }
    n = { type = "integer", lower = 1, upper = 64, log = true }
    kind = { type = "choice", options = ["a", 2, 0.5, true] }
    grade = { type = "ordinal", options = ["low", "high"] }
    x = { type = "vector", size = 2, lower = -1, upper = [1, inf], scale = 0.5, initial = [0, 1] }
    s = { type = "spins", size = 3 }
    b = { type = "bits", size = 4 }
    [goal]
    direction = "maximize"
    constraints.heat = { lower = 0, upper = 80 }
    [budget]
    max_evaluations = 1e3
    target = 2
    max_duration = "1h 30m"
    [search]
    algorithm = "cma-es"
    options = { population = 12 }
    seed = "18446744073709551615"
    noisy = true
    schedule = "generational"
    lease_duration = 1.5
    max_attempts = 2)"));
  v1::Session expected;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(R"(
    id: "all"
    spec {
      parameters { name: "z" real { lower: 1 upper: 2.5 step: 0.5 } initial { real: 1.5 } }
      parameters { name: "n" integer { lower: 1 upper: 64 log: true } }
      parameters { name: "kind"
                   choice { options: [{ text: "a" }, { integer: 2 }, { real: 0.5 },
                                      { boolean: true }] } }
      parameters { name: "grade" ordinal { options: [{ text: "low" }, { text: "high" }] } }
      parameters { name: "x" vector { size: 2 lower: -1 upper: [1, inf] scale: 0.5 }
                   initial { array { values: [0, 1] } } }
      parameters { name: "s" spins { size: 3 } }
      parameters { name: "b" bits { size: 4 } }
      objectives { metric: "value" direction: DIRECTION_MAXIMIZE }
      constraints { metric: "heat" lower: 0 upper: 80 }
      algorithm: "cma-es"
      options { fields { key: "population" value { number_value: 12 } } }
      seed: 18446744073709551615
      noisy: true
      schedule: SCHEDULE_GENERATIONAL
      lease_duration { seconds: 1 nanos: 500000000 }
      max_attempts: 2
    }
    budget { max_evaluations: 1000 target: 2 max_duration { seconds: 5400 } })",
                                                            &expected));
  EXPECT_EQ(job.session.DebugString(), expected.DebugString());
  EXPECT_FALSE(job.simulator.has_value());
}

TEST_F(JobTest, FindsPathsFromTheJobFile) {
  const Simulator simulator = *Unwrap(Load(kJob)).simulator;
  EXPECT_EQ(simulator.program, std::filesystem::weakly_canonical(Path("simulate")));
  EXPECT_EQ(simulator.inputs.at(0).name, "input.txt");
  EXPECT_EQ(simulator.timeout, absl::Seconds(90));
}

TEST_F(JobTest, ReadsAFileThatWindowsSaved) {
  const Job job = Unwrap(Load("\xef\xbb\xbf" + absl::StrReplaceAll(kJob, {{"\n", "\r\n"}})));
  const Job clean = Unwrap(Load(kJob));
  EXPECT_EQ(job.session.DebugString(), clean.session.DebugString());
  EXPECT_EQ(job.places, clean.places);
}

TEST_F(JobTest, GivesTheLineAndTheCause) {
  ASSERT_EQ(ErrorWith("job", "job"), "");
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {"upper = 5", "upper = 5k", "job.toml:7: not valid TOML"},
           {"upper = 5", "uper = 5",
            R"(job.toml:7: space.a.uper: unknown key; did you mean "upper"? Allowed: type, lower)"},
           {"upper = 5", "", "job.toml:4: space.a.upper: is required"},
           {"upper = 5", R"(upper = "5")", "job.toml:7: space.a.upper: must be a number"},
           {"integer", "whole", R"(job.toml:5: space.a.type: "whole" is unknown; allowed: real)"},
           {"[budget]", "[Budget]", R"(job.toml:11: Budget: unknown key; did you mean "budget")"},
           {R"(name = "job")", "", ": name: is required"},
           {"ns = 10", "ns = 1.5", "job.toml:12: budget.max_evaluations: must be a whole number"},
           {"ns = 10", "ns = 0", "job.toml:12: budget.max_evaluations: must be at least 1"},
           {"1m30s", "soon", "job.toml:18: simulator.timeout: must be a time"},
           {R"("1m30s")", "nan", "job.toml:18: simulator.timeout: must be a time"},
           {R"(["./simulate", "{{z}}"])", R"("simulate {{z}}")",
            "job.toml:16: simulator.command: must list the program"},
           {"./simulate", "{{z}}", "job.toml:16: simulator.command[0]: must be a program's name"},
           {"{{z}}", "{{y}}", "job.toml:16: simulator.command[1]: {{y}}: unknown placeholder"},
           {"ns = 10", "ns = '10'", "max_evaluations: must be a whole number, without quotes"},
           {"{{z}}", "{z}", "job.toml:3: space.z: never reaches the simulator"},
           {"space.a", "space.b", "input.txt:2: {{a}}: unknown placeholder"},
           {"input.txt", "absent.txt", "job.toml:17: simulator.templates[0]: "},
           {R"((\S+))", R"(\S+)", "job.toml:20: metrics.loss: needs one group"},
           {R"((\S+))", R"((\S+)", "job.toml:20: metrics.loss: is not an RE2 pattern"},
           {"heat.txt", "../heat.txt", "job.toml:21: metrics.heat.file: must be a path inside"},
           {R"("loss")", R"("los")", R"(job.toml:9: goal.metric: "los" is not in [metrics])"},
           {"constraints.heat", "constraints.cold", "job.toml:10: goal.constraints.cold: "}}) {
    EXPECT_THAT(ErrorWith(from, to), HasSubstr(message));
  }
}

TEST_F(JobTest, RefusesDeepNestingAndTooManyKeysButNotTheirLookalikesInText) {
  const auto repeated = [](const std::string& text, int count) {
    return absl::StrJoin(std::vector(count, text), "");
  };
  const std::string dotted = repeated("a.", 500'000) + "a";
  for (const std::string& deep : {dotted + " = 1", "[" + dotted + "]", repeated("'a' . ", 99),
                                  "a = " + repeated("[", 99), repeated("a = {", 99)}) {
    EXPECT_THAT(ErrorWith("[goal]", deep + "\n[goal]"), HasSubstr("job.toml:8: is nested deeper"));
  }
  EXPECT_THAT(ErrorWith("[goal]", repeated("a = 1\n", 100'001)), HasSubstr("100000 keys"));
  EXPECT_THAT(ErrorWith("[goal]", repeated("[a.b.c.d]\n", 25'001)), HasSubstr("100000 keys"));
  const std::string lookalike = repeated("a.[{", 99);
  for (const std::string quote : {"\"", "'", "\"\"\"", "'''"}) {
    const std::string word =
        absl::StrCat(quote, lookalike, quote, ", # ", lookalike, "\n\"{{z}}\"");
    EXPECT_EQ(ErrorWith("\"{{z}}\"", word), "");
  }
}

TEST_F(JobTest, GivesTheLineOfWhatTheServerRefuses) {
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {"lower = 1,", "lower = 0,", "job.toml:3: space.z.lower: "},
           {"upper = 5", "upper = nan", "job.toml:7: space.a.upper: "},
           {"upper = 5", "upper = 5\ninitial = 9", "job.toml:8: space.a.initial"},
           {"{ upper = 80 }", "{}", "job.toml:10: goal.constraints.heat"},
           {"ns = 10", "ns = 10\ntarget = nan", "job.toml:13: budget.target: "},
           {"auto", "magic", "job.toml:14: search.algorithm: "},
           {R"("auto")", "\"random\"\noptions.magic = 1", "job.toml:15: search.options.magic: "},
           {R"("job")", R"("")", "job.toml:1: name: "}}) {
    EXPECT_THAT(ErrorWith(from, to), HasSubstr(message));
  }
}

}  // namespace
}  // namespace natgrad::worker
