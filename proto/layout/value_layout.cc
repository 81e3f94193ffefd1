#include "proto/layout/value_layout.h"

namespace natgrad {
namespace {

using Form = ValueLayout::Form;

// Returns zero if the kind's message has no field of that name.
int64_t SizeNamed(const google::protobuf::Message& kind, const char* name) {
  const google::protobuf::FieldDescriptor* field = kind.GetDescriptor()->FindFieldByName(name);
  return field == nullptr ? 0 : kind.GetReflection()->GetInt32(kind, field);
}

ValueLayout ArrayOfDeclaredSize(const v1::Parameter& parameter) {
  const google::protobuf::Message& kind =
      v1::Parameter::GetReflection()->GetMessage(parameter, KindField(parameter));
  if (const int64_t size = SizeNamed(kind, "size"); size != 0) return {Form::kArray, size};
  return {Form::kArray, SizeNamed(kind, "rows"), SizeNamed(kind, "columns")};
}

ValueLayout SquareMatrix(int64_t rows) { return {Form::kArray, rows, rows}; }

}  // namespace

ValueLayout LayoutOf(const v1::Parameter& parameter) {
  switch (parameter.kind_case()) {
    case v1::Parameter::KIND_NOT_SET:
      return {};
    case v1::Parameter::kReal:
      return {Form::kReal};
    case v1::Parameter::kInteger:
      return {Form::kInteger};
    case v1::Parameter::kChoice:
      return {.form = Form::kOption, .options = &parameter.choice().options()};
    case v1::Parameter::kOrdinal:
      return {.form = Form::kOption, .options = &parameter.ordinal().options()};
    case v1::Parameter::kSpins:
      return {Form::kSpins, parameter.spins().size()};
    case v1::Parameter::kBits:
      return {Form::kBits, parameter.bits().size()};
    case v1::Parameter::kRotation:
      return SquareMatrix(parameter.rotation().size());
    case v1::Parameter::kRigidMotion:
      return SquareMatrix(int64_t{1} + parameter.rigid_motion().size());
    case v1::Parameter::kSpd:
      return SquareMatrix(parameter.spd().size());
    default:
      return ArrayOfDeclaredSize(parameter);
  }
}

bool IsContinuous(const v1::Parameter& parameter) {
  const v1::Real& real = parameter.real();
  const bool on_grid =
      real.has_step() || !real.values().empty() || real.series() != v1::SERIES_UNSPECIFIED;
  return !on_grid && LayoutOf(parameter).holds_reals();
}

const google::protobuf::FieldDescriptor* KindField(const v1::Parameter& parameter) {
  return v1::Parameter::descriptor()->FindFieldByNumber(parameter.kind_case());
}

}  // namespace natgrad
