#include "cli/text/json_output.h"

#include "cli/text/session_text.h"

namespace natgrad::cli {
namespace {

void WritePlainParams(const v1::Spec& spec, const v1::Trial& trial, client::JsonWriter& json) {
  json.StartObject();
  for (const v1::Parameter& parameter : spec.parameters()) {
    const auto value = trial.params().find(parameter.name());
    if (value != trial.params().end()) json.Key(parameter.name()).Value(value->second);
  }
  json.EndObject();
}

}  // namespace

void WriteSessionMembers(const v1::Session& session, client::JsonWriter& json) {
  json.MembersOf(Json(session));
  WritePlainParams(session.spec(), session.best_trial(), json.Key("best_params"));
  WritePlainParams(session.spec(), session.nearest_trial(), json.Key("nearest_params"));
}

void WriteTallyMembers(const backup::Tally& tally, client::JsonWriter& json) {
  json.Key("sessions").Integer(tally.sessions).Key("trials").Integer(tally.trials);
}

std::string TallyJson(const backup::Tally& tally) {
  client::JsonWriter json;
  WriteTallyMembers(tally, json.StartObject());
  return json.EndObject().Text();
}

}  // namespace natgrad::cli
