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
                        {"off", {.condition = "k == 1"}},
                        {"offs", {.rows = 2, .condition = "k == 1"}},
                        {"on", {.condition = "k == 2"}},
                        {"area", {.derived = true}},
                        {"frame", ShapeOf(client::Stiefel("frame", 3, 2))},
                        {"turn", ShapeOf(client::Rotation("turn", 3))},
                        {"pose", ShapeOf(client::RigidMotion("pose", 3))},
                        {"slide", ShapeOf(client::RigidMotion("slide", 2))}};

Values Point() {
  Values values;
  values["r1"] = client::MakeValue(0.1 + 0.2);
  values["kind"] = client::MakeValue("a \"b\"; {{r1}}");
  values["on"] = client::MakeValue(2.5);
  values["area"] = client::MakeValue(12.3456);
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

TEST(Template, WritesAFallbackInTheWidthOfItsField) {
  EXPECT_EQ(Render("{{off|else=1.0}},{{off | else = }},{{on|else=0}}"), "1.0,,2.5");
  EXPECT_EQ(Render("{{off|5.2f|else=0}},{{off|-3s|else=}},{{on|5.2f|else=0}}"), "    0,   , 2.50");
  EXPECT_EQ(Render("{{offs|3.1f|else=0 1}},{{offs|json|else=[0, 1]}}"), "  0   1,[0, 1]");
}

TEST(Template, OmitsTheWholeLineOfAnAbsentValue) {
  EXPECT_EQ(Render("a\r\nb {{off|omit}} {{x[0]}} {{off|omit}}\r\nc {{on|omit}}"), "a\r\nc 2.5");
  EXPECT_EQ(Render("{{off|omit}}\n{{off|omit}}\na\nb{{off|omit}}"), "a\n");
}

TEST(Template, NestsBlocksAndDropsTheLinesOfLoneTags) {
  EXPECT_EQ(Render("a\r\n  {{#active off}} \r\n{{offs}}\r\n{{#else}}\r\nb\r\n{{#end}}"),
            "a\r\nb\r\n");
  EXPECT_EQ(Render("<{{#active on}}{{on}}{{#active off}}?{{#end}}!{{#else}}no{{#end}}>\n"),
            "<2.5!>\n");
}

TEST(Template, GivesNoArgumentOnlyIfAllOfItIsLeftOut) {
  const auto words = [](const std::string& text) {
    return Unwrap(Template::Parse(text, kShapes)).RenderWords(Point());
  };
  EXPECT_THAT(words("-w={{off|omit}}"), ElementsAre());
  EXPECT_THAT(words("{{#active off}}-w{{#end}}"), ElementsAre());
  EXPECT_THAT(words("{{off|else=}}"), ElementsAre(""));
  EXPECT_THAT(words("{{offs|else=0 1}}"), ElementsAre("0", "1"));
  EXPECT_THAT(words("{{#active on}}{{x}}{{#end}}"), ElementsAre("1.5", "-2.0", "0.000000001"));
}

TEST(Template, RefusesAConditionalValueWithoutAFallbackAndBadBlocks) {
  for (const auto& [text, cause] :
       {std::pair("{{off}}", "off is active only when k == 1"),
        {"{{#active on}}{{off}}{{#end}}", "off is active only when"},
        {"{{#active on}}{{#else}}{{on}}{{#end}}", "on is active only when"},
        {"{{off|else}}", "must end in |omit or in |else=TEXT"},
        {"{{off|else=0|8.3f}}", "after any format"},
        {"{{off|3.1f|else=none}}", "none needs 4 columns"},
        {"{{#active on}}\n", "has no {{#end}}"},
        {"{{#end}}", "has no {{#active NAME}}"},
        {"{{#active onn}}{{#end}}", "did you mean \"on\""},
        {"{{#active on}}{{#else}}{{#else}}{{#end}}", "is the second one"},
        {"{{#if on}}", "a block takes {{#active NAME}}"}}) {
    EXPECT_THAT(Template::Parse(text, kShapes), IsFieldError("1", cause));
  }
}

TEST(Template, RoundsADerivedValueButKeepsItsWidth) {
  const auto check = [](const std::string& text) {
    return Unwrap(Template::Parse(text, kShapes)).CheckFormats(Point());
  };
  EXPECT_EQ(Render("{{area|.1f}} {{area|d}}"), "12.3 12");
  EXPECT_THAT(check("{{area|4.1f}}"), IsOk());
  EXPECT_THAT(check("{{area|4.2f}}"), IsFieldError("{{area|4.2f}}", "needs 5 columns"));
}

}  // namespace
}  // namespace natgrad::worker
