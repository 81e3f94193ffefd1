#include "absl/strings/str_cat.h"
#include "proto/layout/value_layout.h"
#include "server/spec/space_codec.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

// A parameter "p" of that kind, with whichever of the usual sizes its message has.
v1::Parameter WithUsualSizes(const google::protobuf::FieldDescriptor& kind) {
  v1::Parameter parameter;
  parameter.set_name("p");
  google::protobuf::Message& message =
      *v1::Parameter::GetReflection()->MutableMessage(&parameter, &kind);
  for (const auto& [name, size] :
       {std::pair("size", 3), {"rows", 4}, {"columns", 2}, {"rank", 1}}) {
    if (const auto* field = message.GetDescriptor()->FindFieldByName(name)) {
      message.GetReflection()->SetInt32(&message, field, size);
    }
  }
  return parameter;
}

// Workers take shapes from LayoutOf, and the search takes them from core.
TEST(KindsTest, EveryArrayKindHasTheSameShapeInItsLayoutAndInCore) {
  const auto& kinds = *v1::Parameter::descriptor()->FindOneofByName("kind");
  std::vector<std::string> scalars;
  for (int i = 0; i < kinds.field_count(); ++i) {
    SCOPED_TRACE(kinds.field(i)->name());
    v1::Spec spec;
    auto& parameters = *spec.mutable_parameters();
    *parameters.Add() = WithUsualSizes(*kinds.field(i));
    const ValueLayout layout = LayoutOf(parameters[0]);
    if (layout.rows == 0) {
      scalars.emplace_back(kinds.field(i)->name());
      continue;
    }
    const Space space = Unwrap(SpaceCodec::Create(spec)).space();
    const std::string column = layout.columns > 0 ? absl::StrCat(",", layout.columns - 1) : "";
    EXPECT_EQ(space.VariableName(space.size() - 1),
              absl::StrCat("p[", layout.rows - 1, column, "]"));
    EXPECT_EQ(IsContinuous(parameters[0]), !space.discrete());
  }
  EXPECT_THAT(scalars, testing::ElementsAre("real", "integer", "choice", "ordinal"));
}

}  // namespace
}  // namespace natgrad::server
