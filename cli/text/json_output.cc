#include "cli/text/json_output.h"

#include "cli/text/session_text.h"
#include "server/export/trial_json.h"

namespace natgrad::cli {

void WriteSessionMembers(const v1::Session& session, client::JsonWriter& json) {
  json.MembersOf(Json(session));
  const v1::Spec& spec = session.spec();
  json.Key("best_params").Encoded(server::PointJson(spec, session.best_trial().params()));
  json.Key("nearest_params").Encoded(server::PointJson(spec, session.nearest_trial().params()));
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
