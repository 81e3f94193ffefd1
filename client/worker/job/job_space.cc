#include <limits>

#include "absl/strings/str_cat.h"
#include "client/worker/job/job_sections.h"

namespace natgrad::worker {
namespace {

using Type = Entry::Type;

// One number, or a list of them.
void ReadNumbers(const Entry& entry, google::protobuf::RepeatedField<double>& numbers) {
  if (entry && entry.type() != Type::kList) {
    numbers.Add(entry.Number());
    return;
  }
  for (const Entry& item : entry.Items()) numbers.Add(item.Number());
}

v1::Value ReadScalar(const Entry& entry) {
  using Limits = std::numeric_limits<int64_t>;
  v1::Value value;
  switch (entry.type()) {
    case Type::kBoolean:
      value.set_boolean(entry.Boolean());
      break;
    case Type::kInteger:
      value.set_integer(entry.Integer(Limits::min(), Limits::max()));
      break;
    case Type::kReal:
      value.set_real(entry.Number());
      break;
    case Type::kText:
      value.set_text(entry.Text());
      break;
    default:
      entry.Fail("must be a number, text, true or false");
  }
  return value;
}

v1::Value ReadInitial(const Entry& entry) {
  if (entry.type() != Type::kList) return ReadScalar(entry);
  v1::Value value;
  v1::Array& array = *value.mutable_array();
  const std::vector<Entry> rows = entry.Items();
  if (rows.empty() || rows.front().type() != Type::kList) {
    ReadNumbers(entry, *array.mutable_values());
    return value;
  }
  const size_t columns = rows.front().Items().size();
  array.add_shape(rows.size());
  array.add_shape(columns);
  for (const Entry& row : rows) {
    if (row.Items().size() != columns) {
      row.Fail(absl::StrCat("must have ", columns, " numbers, as the first row does"));
    }
    ReadNumbers(row, *array.mutable_values());
  }
  return value;
}

template <typename Range>
void ReadRange(const Entry& entry, Range& range) {
  range.set_lower(entry["lower"].Number());
  range.set_upper(entry["upper"].Number());
  range.set_log(entry["log"] && entry["log"].Boolean());
}

void ReadReal(const Entry& entry, v1::Real& real) {
  entry.Allow({"type", "lower", "upper", "log", "step", "values", "series", "initial"});
  ReadRange(entry, real);
  if (entry["step"]) real.set_step(entry["step"].Number());
  ReadNumbers(entry["values"], *real.mutable_values());
  if (entry["series"]) {
    const std::string name = entry["series"].Word({"e3", "e6", "e12", "e24", "e48", "e96", "e192"});
    real.set_series(static_cast<v1::Series>(std::stoi(name.substr(1))));
  }
}

void ReadInteger(const Entry& entry, v1::Integer& integer) {
  entry.Allow({"type", "lower", "upper", "log", "initial"});
  ReadRange(entry, integer);
}

template <typename List>
void ReadOptions(const Entry& entry, List& list) {
  entry.Allow({"type", "options", "initial"});
  if (!entry["options"]) entry["options"].Fail("is required");
  for (const Entry& option : entry["options"].Items()) *list.add_options() = ReadScalar(option);
}

void ReadVector(const Entry& entry, v1::Vector& vector) {
  entry.Allow({"type", "size", "lower", "upper", "scale", "initial"});
  vector.set_size(entry["size"].Integer(1));
  ReadNumbers(entry["lower"], *vector.mutable_lower());
  ReadNumbers(entry["upper"], *vector.mutable_upper());
  ReadNumbers(entry["scale"], *vector.mutable_scale());
}

int ReadSize(const Entry& entry) {
  entry.Allow({"type", "size", "initial"});
  return entry["size"].Integer(1);
}

template <typename Kind>
void ReadShape(const Entry& entry, Kind& kind) {
  kind.set_rows(entry["rows"].Integer(1));
  kind.set_columns(entry["columns"].Integer(1));
}

template <typename Kind>
void ReadFrame(const Entry& entry, Kind& kind) {
  entry.Allow({"type", "rows", "columns", "initial"});
  ReadShape(entry, kind);
}

void ReadFixedRank(const Entry& entry, v1::FixedRank& matrix) {
  entry.Allow({"type", "rows", "columns", "rank", "initial"});
  ReadShape(entry, matrix);
  matrix.set_rank(entry["rank"].Integer(1));
}

v1::Parameter ReadParameter(const Entry& entry, const std::string& field) {
  v1::Parameter parameter;
  parameter.set_name(entry.key());
  const std::string type = entry["type"].Word(
      {"real", "integer", "choice", "ordinal", "vector", "spins", "bits", "sphere", "torus",
       "rotation", "rigid_motion", "spd", "fixed_rank", "stiefel", "grassmann"});
  if (type == "real") ReadReal(entry, *parameter.mutable_real());
  if (type == "integer") ReadInteger(entry, *parameter.mutable_integer());
  if (type == "choice") ReadOptions(entry, *parameter.mutable_choice());
  if (type == "ordinal") ReadOptions(entry, *parameter.mutable_ordinal());
  if (type == "vector") ReadVector(entry, *parameter.mutable_vector());
  if (type == "spins") parameter.mutable_spins()->set_size(ReadSize(entry));
  if (type == "bits") parameter.mutable_bits()->set_size(ReadSize(entry));
  if (type == "sphere") parameter.mutable_sphere()->set_size(ReadSize(entry));
  if (type == "torus") parameter.mutable_torus()->set_size(ReadSize(entry));
  if (type == "rotation") parameter.mutable_rotation()->set_size(ReadSize(entry));
  if (type == "rigid_motion") parameter.mutable_rigid_motion()->set_size(ReadSize(entry));
  if (type == "spd") parameter.mutable_spd()->set_size(ReadSize(entry));
  if (type == "fixed_rank") ReadFixedRank(entry, *parameter.mutable_fixed_rank());
  if (type == "stiefel") ReadFrame(entry, *parameter.mutable_stiefel());
  if (type == "grassmann") ReadFrame(entry, *parameter.mutable_grassmann());
  if (entry["initial"]) {
    *parameter.mutable_initial() = ReadInitial(entry["initial"].As(field + ".initial"));
  }

  const std::string kind = absl::StrCat(field, ".", type);
  entry.As(field).As(field + ".name").As(kind);
  for (const Entry& member : entry.Members()) member.As(absl::StrCat(kind, ".", member.key()));
  return parameter;
}

}  // namespace

void ReadSpace(const Entry& space, v1::Spec& spec) {
  for (const Entry& entry : space.As("session.spec.parameters").Members()) {
    const std::string field = absl::StrCat("session.spec.parameters[", spec.parameters_size(), "]");
    *spec.add_parameters() = ReadParameter(entry, field);
  }
  if (spec.parameters().empty()) space.Fail("needs at least one parameter");
}

}  // namespace natgrad::worker
