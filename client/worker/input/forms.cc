#include "client/worker/input/forms.h"

#include <algorithm>
#include <map>
#include <numbers>
#include <vector>

#include "base/suggestion.h"
#include "client/cpp/space.h"
#include "client/cpp/trial.h"
#include "client/worker/input/orientation.h"
#include "proto/layout/value_layout.h"

namespace natgrad::worker {
namespace {

// The other forms in which a value of this shape can be written, by name.
std::map<std::string, Shape> FormsOf(const Shape& shape) {
  std::map<std::string, Shape> forms;
  if (shape.meaning == Shape::Meaning::kNumbers) return forms;
  const bool motion = shape.meaning == Shape::Meaning::kRigidMotion;
  const int64_t axes = shape.rows - (motion ? 1 : 0);
  if (motion) forms = {{"rotation", {axes, axes}}, {"translation", {axes}}};
  if (axes == 3) forms.insert({{"quaternion", {4}}, {"euler", {3}}, {"euler_degrees", {3}}});
  return forms;
}

// The rotation or the translation of a homogeneous matrix.
v1::Value PartOfMotion(const client::Matrix& rows, bool rotation) {
  const int axes = std::ssize(rows) - 1;
  std::vector<double> numbers;
  for (int i = 0; i < axes; ++i) {
    const auto last = rows[i].end() - 1;
    numbers.insert(numbers.end(), rotation ? rows[i].begin() : last, rotation ? last : last + 1);
  }
  return client::MakeArray(numbers, rotation ? axes : 0);
}

}  // namespace

Shape ShapeOf(const v1::Parameter& parameter) {
  const ValueLayout layout = LayoutOf(parameter);
  Shape shape{layout.rows, layout.columns};
  if (parameter.has_rotation()) shape.meaning = Shape::Meaning::kRotation;
  if (parameter.has_rigid_motion()) shape.meaning = Shape::Meaning::kRigidMotion;
  return shape;
}

absl::StatusOr<Shape> ShapeOfForm(const Shape& shape, const std::string& form) {
  if (form.empty()) return shape;
  const std::map<std::string, Shape> forms = FormsOf(shape);
  if (forms.contains(form)) return forms.at(form);
  if (forms.empty()) {
    return absl::InvalidArgumentError(
        "unknown form; only a rotation of size 3 and a rigid motion have other forms");
  }
  std::vector<std::string> names;
  names.reserve(forms.size());
  for (const auto& [name, unused] : forms) names.push_back(name);
  return absl::InvalidArgumentError("unknown form; " + Suggest(form, names));
}

v1::Value InForm(const v1::Value& value, const std::string& form) {
  if (form.empty()) return value;
  const client::Matrix rows = client::MatrixRows(value);
  if (form == "rotation" || form == "translation") return PartOfMotion(rows, form == "rotation");
  RotationMatrix rotation{};
  for (size_t i = 0; i < 3; ++i) std::copy_n(rows.at(i).begin(), 3, rotation[i].begin());
  if (form == "quaternion") return client::MakeArray(Quaternion(rotation));
  std::array<double, 3> angles = EulerAngles(rotation);
  if (form == "euler_degrees") {
    for (double& angle : angles) angle = angle / std::numbers::pi * 180;
  }
  return client::MakeArray(angles);
}

}  // namespace natgrad::worker
