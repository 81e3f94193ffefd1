#include <map>

#include "absl/strings/str_cat.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

class LabelsTest : public ServiceTest {
 protected:
  static std::string Label(const std::string& key, const std::string& value) {
    return absl::StrCat("labels { key: '", key, "' value: '", value, "' } ");
  }

  std::map<std::string, std::string> Labels() {
    const v1::Session session = GetSession();
    std::map<std::string, std::string> labels;
    for (const auto& [key, value] : session.labels()) labels[key] = value;
    return labels;
  }
};

TEST_F(LabelsTest, MaskChoosesBetweenOneLabelAndAll) {
  using testing::ElementsAre;
  using testing::Pair;
  Create();
  ASSERT_THAT(Update(Label("team", "rf") + Label("a.b", "1")), IsOk());
  ASSERT_THAT(Update(Label("rig", "2")), IsOk());
  ASSERT_THAT(Update("", "paths: 'labels.a.b'"), IsOk());
  CrashAndRestart();
  EXPECT_THAT(Labels(), ElementsAre(Pair("rig", "2"), Pair("team", "rf")));
  ASSERT_THAT(Update(Label("only", ""), "paths: 'labels'"), IsOk());
  EXPECT_THAT(Labels(), ElementsAre(Pair("only", "")));
}

TEST_F(LabelsTest, BadLabelsAreRefused) {
  Create();
  std::string too_many;
  for (int i = 0; i < 65; ++i) too_many += Label(absl::StrCat(i), "v");
  for (const std::string& bad :
       {too_many, Label("", "v"), Label("k", "a\\nb"), Label(std::string(257, 'k'), "v")}) {
    EXPECT_THAT(std::string(Update(bad).status().message()), testing::HasSubstr("session.labels"));
  }
  EXPECT_TRUE(Labels().empty());
}

}  // namespace
}  // namespace natgrad::server
