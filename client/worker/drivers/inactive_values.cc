#include "client/worker/drivers/inactive_values.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/cpp/space.h"
#include "client/worker/job/job_sections.h"
#include "proto/layout/value_layout.h"

namespace natgrad::worker {
namespace {

// A stand-in takes the place of its parameter in the file, but need not lie within its bounds.
v1::Value ReadStandIn(const Entry& entry, const v1::Parameter& parameter) {
  const ValueLayout layout = LayoutOf(parameter);
  if (layout.form == ValueLayout::Form::kReal) return client::MakeValue(entry.Number());
  v1::Value value = ReadValue(entry);
  const int64_t count = layout.rows * std::max<int64_t>(layout.columns, 1);
  if (value.array().values_size() != count || value.has_array() != (count > 0)) {
    entry.Fail(count > 0 ? absl::StrCat("must be a list of ", count, " numbers")
                         : "must be one value");
  }
  if (value.has_text() &&
      (value.text().empty() || value.text().find_first_of(" \t\r\n\"") != std::string::npos)) {
    entry.Fail("must be one word, without a quotation mark");
  }
  return value;
}

}  // namespace

Values ReadInactiveValues(const Entry& table, const v1::Spec& spec) {
  std::vector<std::string> names;
  for (const v1::Parameter& parameter : spec.parameters()) names.push_back(parameter.name());
  table.Allow(names);
  Values values;
  for (const v1::Parameter& parameter : spec.parameters()) {
    if (parameter.when().empty()) continue;
    if (const Entry entry = table[parameter.name()]) {
      values[parameter.name()] = ReadStandIn(entry, parameter);
    } else {
      entry.Fail(absl::StrCat("is required: the driver's file lists every parameter, and ",
                              parameter.name(), " is active only when ", parameter.when()));
    }
  }
  return values;
}

v1::Trial WithInactiveValues(v1::Trial trial, const Values& inactive) {
  trial.mutable_params()->insert(inactive.begin(), inactive.end());
  return trial;
}

}  // namespace natgrad::worker
