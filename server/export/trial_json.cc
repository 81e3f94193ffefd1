#include "server/export/trial_json.h"

#include <google/protobuf/util/time_util.h>
#include <google/protobuf/wrappers.pb.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "server/export/trial_fields.h"
#include "server/json/json.h"
#include "server/spec/results/origin.h"

namespace natgrad::server {
namespace {

// Writes one JSON document. RapidJSON gives it its structure.
class PlainJsonWriter {
 public:
  std::string text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

  void Trial(const v1::Spec& spec, const v1::Trial& trial, const storage::Curve& curve) {
    json_.StartObject();
    json_.Key("id");
    json_.Int64(trial.id());
    json_.Key("state");
    Text(TrialStateName(trial.state()));
    json_.Key("value");
    trial.has_value() ? Number(trial.value()) : Null();
    json_.Key("feasible");
    json_.Bool(trial.feasible());
    if (trial.stopped_early()) {
      json_.Key("stopped_early");
      json_.Bool(true);
    }
    json_.Key("params");
    Point(spec, trial.params());
    json_.Key("metrics");
    Metrics(trial.metrics());
    json_.Key("constraints");
    Numbers({trial.constraints().data(), static_cast<size_t>(trial.constraints_size())});
    json_.Key("gradient");
    Point(spec, trial.gradient());
    json_.Key("reason");
    Text(trial.reason());
    json_.Key("worker");
    Text(trial.worker());
    json_.Key("attempt");
    json_.Int(trial.attempt());
    json_.Key("seed");
    json_.Int(trial.seed());
    json_.Key("imported");
    json_.Bool(trial.imported());
    json_.Key("start_time");
    trial.has_start_time() ? Time(trial.start_time()) : Null();
    json_.Key("end_time");
    trial.has_end_time() ? Time(trial.end_time()) : Null();
    json_.Key("failure_kind");
    const std::string failure_kind = FailureKindName(trial.failure_kind());
    failure_kind.empty() ? Null() : Text(failure_kind);
    if (!trial.residuals().empty()) {
      json_.Key("residuals");
      Numbers({trial.residuals().data(), static_cast<size_t>(trial.residuals_size())});
    }
    if (spec.noisy()) {
      json_.Key("origin");
      Text(OriginOfCopy(trial));
    }
    if (!trial.derived().empty()) {
      json_.Key("derived");
      Metrics(trial.derived());
    }
    if (trial.enqueued()) {
      json_.Key("enqueued");
      json_.Bool(true);
    }
    if (trial.has_estimated_value()) {
      json_.Key("estimated_value");
      Number(trial.estimated_value());
    }
    if (trial.has_last_measurement()) {
      json_.Key("last_measurement");
      Measurement(trial.last_measurement());
    }
    if (!curve.steps().empty()) {
      json_.Key("curve");
      Curve(curve);
    }
    json_.EndObject();
  }

  void Point(const v1::Spec& spec, const google::protobuf::Map<std::string, v1::Value>& values) {
    json_.StartObject();
    for (const v1::Parameter& parameter : spec.parameters()) {
      const auto found = values.find(parameter.name());
      if (found == values.end()) continue;
      Text(parameter.name());
      Value(found->second);
    }
    json_.EndObject();
  }

 private:
  void Null() { json_.Null(); }

  // Protobuf also escapes the characters that could end an HTML element or disguise a line, which
  // RapidJSON does not. It is much slower, so text without any of them goes to RapidJSON.
  void Text(const std::string& text) {
    const auto is_plain = [](char byte) {
      return absl::ascii_isprint(byte) && byte != '<' && byte != '>';
    };
    if (std::ranges::all_of(text, is_plain)) {
      json_.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
      return;
    }
    google::protobuf::StringValue message;
    message.set_value(text);
    const std::string quoted = ToJson(message, FieldNames::kAsDeclared);
    json_.RawValue(quoted.data(), quoted.size(), rapidjson::kStringType);
  }

  // RapidJSON's own digits are not always the shortest, and would differ from those of a CSV cell.
  void Number(double number) {
    const std::string digits = ExactNumberText(number);
    if (!std::isfinite(number)) return Text(digits);
    json_.RawValue(digits.data(), digits.size(), rapidjson::kNumberType);
  }

  void Numbers(std::span<const double> numbers) {
    json_.StartArray();
    for (const double number : numbers) Number(number);
    json_.EndArray();
  }

  void Measurement(const v1::Measurement& measurement) {
    json_.StartObject();
    json_.Key("step");
    Number(measurement.step());
    json_.Key("value");
    Number(measurement.value());
    json_.EndObject();
  }

  void Curve(const storage::Curve& curve) {
    json_.StartObject();
    json_.Key("steps");
    Numbers({curve.steps().data(), static_cast<size_t>(curve.steps_size())});
    json_.Key("values");
    Numbers({curve.values().data(), static_cast<size_t>(curve.values_size())});
    json_.EndObject();
  }

  void Time(const google::protobuf::Timestamp& time) {
    Text(google::protobuf::util::TimeUtil::ToString(time));
  }

  void Metrics(const google::protobuf::Map<std::string, double>& metrics) {
    // A map has no order of its own. The keys are sorted as they are written, quotes included.
    std::vector<std::pair<std::string, double>> sorted;
    for (const auto& [name, number] : metrics) {
      PlainJsonWriter key;
      key.Text(name);
      sorted.emplace_back(key.text(), number);
    }
    std::ranges::sort(sorted);
    json_.StartObject();
    for (const auto& [key, number] : sorted) {
      json_.RawValue(key.data(), key.size(), rapidjson::kStringType);
      Number(number);
    }
    json_.EndObject();
  }

  void Array(const v1::Value& value) {
    const std::vector<double> elements = ElementsOf(value);
    const size_t row_length = RowLengthOf(value);
    if (row_length == 0) return Numbers(elements);
    json_.StartArray();
    for (size_t start = 0; start + row_length <= elements.size(); start += row_length) {
      Numbers(std::span(elements).subspan(start, row_length));
    }
    json_.EndArray();
  }

  void Value(const v1::Value& value) {
    if (HasElements(value)) {
      Array(value);
    } else if (value.has_real()) {
      Number(value.real());
    } else if (value.has_integer()) {
      json_.Int64(value.integer());
    } else if (value.has_text()) {
      Text(value.text());
    } else if (value.has_boolean()) {
      json_.Bool(value.boolean());
    } else {
      Null();
    }
  }

  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> json_{buffer_};
};

}  // namespace

std::string TrialJson(const v1::Spec& spec, const v1::Trial& trial) {
  return TrialJsonWithCurve(spec, trial, storage::Curve());
}

std::string TrialJsonWithCurve(const v1::Spec& spec, const v1::Trial& trial,
                               const storage::Curve& curve) {
  PlainJsonWriter writer;
  writer.Trial(spec, trial, curve);
  return writer.text();
}

std::string PointJson(const v1::Spec& spec,
                      const google::protobuf::Map<std::string, v1::Value>& values) {
  PlainJsonWriter writer;
  writer.Point(spec, values);
  return writer.text();
}

}  // namespace natgrad::server
