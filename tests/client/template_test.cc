#include "client/worker/input/template.h"

#include "client/cpp/space.h"
#include "tests/support/status_matchers.h"

namespace natgrad::worker {
namespace {

using ::testing::ElementsAre;

const Shapes kShapes = {{"r1", {}},
                        {"kind", {}},
                        {"x", {3}},
                        {"s", {10}},
                        {"odd[1]", {}},
                        {"frame", ShapeOf(client::Stiefel("frame", 3, 2))},
                        {"turn", ShapeOf(client::Rotation("turn", 3))},
                        {"pose", ShapeOf(client::RigidMotion("pose", 3))},
                        {"slide", ShapeOf(client::RigidMotion("slide", 2))}};

Values Point() {
  Values values;
  values["r1"] = client::MakeValue(0.1 + 0.2);
  values["kind"] = client::MakeValue("a \"b\"; {{r1}}");
  values["odd[1]"] = client::MakeValue(7);
  for (const double element : {1.5, -2.0, 1e-9}) values["x"].mutable_array()->add_values(element);
  values["s"].mutable_spins()->set_data("\x81\x02");
  values["s"].mutable_spins()->set_size(10);
  using Numbers = std::vector<double>;
  values["frame"] = client::MakeArray(Numbers{0.6, 0, 0.8, 0, 0, 1}, 2);
  values["turn"] = client::MakeArray(Numbers{0, 0, 1, 1, 0, 0, 0, 1, 0}, 3);
  values["pose"] = client::MakeArray(Numbers{0, 0, 1, 4, 1, 0, 0, 5, 0, 1, 0, 6, 0, 0, 0, 1}, 4);
  values["slide"] = client::MakeArray(Numbers{0, -1, 7, 1, 0, 8, 0, 0, 1}, 3);
  return values;
}

std::string Render(const std::string& text) {
  return Unwrap(Template::Parse(text, kShapes)).Render(Point());
}

TEST(Template, WritesNumbersThatReadBackExactly) {
  EXPECT_EQ(Render("r1 a b {{r1}}\r\n{{ x[2] }}"), "r1 a b 0.30000000000000004\r\n0.000000001");
}

TEST(Template, WritesWholeArraysAndPackedSpins) {
  EXPECT_EQ(Render("{{x}}"), "1.5 -2.0 0.000000001");
  EXPECT_EQ(Render("{{s}}/{{s[9]}}"), "1 -1 -1 -1 -1 -1 -1 1 -1 1/1");
}

TEST(Template, WritesJsonOnRequest) {
  EXPECT_EQ(Render(R"({"x":{{x|json}},"k":{{kind | json}}})"),
            R"({"x":[1.5,-2.0,0.000000001],"k":"a \"b\"; {{r1}}"})");
}

TEST(Template, LeavesOtherBracesAndBytesAlone) {
  const std::string text = "{2*{r1}} {{r1}*2} ${r1} {\"a\":{\"b\":1}} \xb5\xff {{\n}}";
  EXPECT_EQ(Render(text), text);
  EXPECT_EQ(Render("{{{x[0]}}} {{}}r1}}"), "{1.5} {{r1}}");
}

TEST(Template, PrefersAParameterWhoseNameLooksLikeAnElement) {
  EXPECT_EQ(Render("{{odd[1]}}"), "7");
}

TEST(Template, SplitsOnlyALoneArrayIntoWords) {
  const auto words = [](const std::string& text) {
    return Unwrap(Template::Parse(text, kShapes)).RenderWords(Point());
  };
  EXPECT_THAT(words("{{x}}"), ElementsAre("1.5", "-2.0", "0.000000001"));
  EXPECT_THAT(words("-x={{x}}"), ElementsAre("-x=1.5 -2.0 0.000000001"));
  EXPECT_THAT(words("{{kind}}"), ElementsAre("a \"b\"; {{r1}}"));
  EXPECT_THAT(words(""), ElementsAre(""));
}

TEST(Template, WritesAMatrixItsRowsAndItsElements) {
  EXPECT_EQ(Render("{{frame}}"), "0.6 0.0 0.8 0.0 0.0 1.0");
  EXPECT_EQ(Render("{{frame|json}}"), "[[0.6,0.0],[0.8,0.0],[0.0,1.0]]");
  EXPECT_EQ(Render("{{frame[1]}}, {{frame[2]|json}}, {{frame[1][0]}}"), "0.8 0.0, [0.0,1.0], 0.8");
}

TEST(Template, WritesTheFormsOfRotationsAndMotions) {
  EXPECT_EQ(Render("{{turn.quaternion}}"), "0.5 0.5 0.5 0.5");
  EXPECT_EQ(Render("{{pose.quaternion|json}}"), "[0.5,0.5,0.5,0.5]");
  EXPECT_EQ(Render("{{pose.euler_degrees}}, {{turn.euler[2]}}"),
            "90.0 0.0 90.0, 1.5707963267948966");
  EXPECT_EQ(Render("{{pose.translation}}, {{slide.translation[1]}}"), "4.0 5.0 6.0, 8.0");
  EXPECT_EQ(Render("{{slide.rotation|json}}, {{pose.rotation[2][1]}}"),
            "[[0.0,-1.0],[1.0,0.0]], 1.0");
}

TEST(Template, RefusesAPartThatAMatrixLacks) {
  for (const auto& [text, cause] : {std::pair("{{frame[3]}}", "frame has rows 0 to 2"),
                                    {"{{frame[0][2]}}", "frame has columns 0 to 1"},
                                    {"{{x[0][0]}}", "x is not a matrix"},
                                    {"{{turn.euler[3]}}", "turn.euler has elements 0 to 2"},
                                    {"{{turn.quaternon}}", "did you mean \"quaternion\""},
                                    {"{{turn.translation}}", "unknown form"},
                                    {"{{slide.quaternion}}", "allowed: rotation, translation"},
                                    {"{{frame.euler}}", "only a rotation of size 3"}}) {
    EXPECT_THAT(Template::Parse(text, kShapes), IsFieldError("1", cause));
  }
}

TEST(Template, RefusesABadPlaceholderByLine) {
  EXPECT_THAT(Template::Parse("a\n\n{{R1}}", kShapes), IsFieldError("3", "did you mean \"r1\""));
  EXPECT_THAT(Template::Parse("{{x[3]}}", kShapes), IsFieldError("1", "elements 0 to 2"));
  EXPECT_THAT(Template::Parse("{{r1[0]}}", kShapes), IsFieldError("1", "has no elements"));
  EXPECT_THAT(Template::Parse("{{x[-1]}}", kShapes), IsFieldError("1", "unknown placeholder"));
}

}  // namespace
}  // namespace natgrad::worker
