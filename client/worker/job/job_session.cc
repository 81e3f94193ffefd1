// Reads the sections of a job file that declare its session.
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <limits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/worker/job/job_sections.h"

namespace natgrad::worker {
namespace {

using Type = Entry::Type;

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

google::protobuf::Duration ReadDuration(const Entry& entry) {
  return google::protobuf::util::TimeUtil::MicrosecondsToDuration(
      absl::ToInt64Microseconds(entry.Duration()));
}

v1::Budget ReadBudget(const Entry& entry) {
  entry.As("session.budget").Allow({"max_evaluations", "target", "max_duration", "max_stall"});
  for (const Entry& member : entry.Members()) member.As("session.budget." + member.key());
  v1::Budget budget;
  if (const Entry count = entry["max_evaluations"]) {
    budget.set_max_evaluations(count.Integer(1, kLargest));
  }
  if (const Entry target = entry["target"]) budget.set_target(target.Number());
  if (const Entry time = entry["max_duration"]) *budget.mutable_max_duration() = ReadDuration(time);
  if (const Entry count = entry["max_stall"]) budget.set_max_stall(count.Integer(1, kLargest));
  return budget;
}

google::protobuf::Value ReadOption(const Entry& entry) {
  google::protobuf::Value value;
  if (entry.type() == Type::kBoolean) {
    value.set_bool_value(entry.Boolean());
  } else if (entry.type() == Type::kText) {
    value.set_string_value(entry.Text());
  } else if (entry.type() == Type::kList) {
    google::protobuf::ListValue& list = *value.mutable_list_value();
    for (const Entry& item : entry.Items()) *list.add_values() = ReadOption(item);
  } else {
    value.set_number_value(entry.Number());
  }
  return value;
}

// A seed that the server drew may be past TOML's integers, so it can be given in quotes.
uint64_t ReadSeed(const Entry& entry) {
  uint64_t seed = 0;
  if (entry.type() == Type::kText && absl::SimpleAtoi(entry.Text(), &seed)) return seed;
  return entry.Integer(0, kLargest);
}

void ReadSearch(const Entry& search, v1::Spec& spec) {
  search.Allow({"algorithm", "options", "seed", "noisy", "schedule", "lease_duration",
                "max_attempts", "stop_early"});
  const auto field = [&](const std::string& key) { return search[key].As("session.spec." + key); };
  if (const Entry entry = field("algorithm")) spec.set_algorithm(entry.Text());
  if (const Entry entry = field("seed")) spec.set_seed(ReadSeed(entry));
  if (const Entry entry = field("noisy")) spec.set_noisy(entry.Boolean());
  if (const Entry entry = field("stop_early")) spec.set_stop_early(entry.Boolean());
  if (const Entry entry = field("max_attempts")) spec.set_max_attempts(entry.Integer(1));
  if (const Entry entry = field("schedule")) {
    const bool generational = entry.Word({"asynchronous", "generational"}) == "generational";
    spec.set_schedule(generational ? v1::SCHEDULE_GENERATIONAL : v1::SCHEDULE_ASYNCHRONOUS);
  }
  if (const Entry entry = field("lease_duration")) {
    *spec.mutable_lease_duration() = ReadDuration(entry);
  }
  for (const Entry& option : field("options").Members()) {
    (*spec.mutable_options()->mutable_fields())[option.key()] =
        ReadOption(option.As("session.spec.options." + option.key()));
  }
}

void ReadFormulas(const Entry& root, v1::Spec& spec) {
  for (const Entry& rule : root["rules"].As("session.spec.rules").Items()) {
    spec.add_rules(rule.As(absl::StrCat("session.spec.rules[", spec.rules_size(), "]")).Text());
  }
  for (const Entry& entry : root["derived"].As("session.spec.derived").Members()) {
    entry.As(absl::StrCat("session.spec.derived[\"", entry.key(), "\"]"));
    (*spec.mutable_derived())[entry.key()] = entry.Text();
  }
}

// Whether the entry looks like the job's `rules` or `enqueue`, and not like a parameter, a metric
// or a label that happens to have such a name.
bool BelongsAtTop(const Entry& entry) {
  if (entry.key() == "enqueue")
    return entry.type() == Type::kText && entry.Text().ends_with(".csv");
  return entry.key() == "rules" && entry.type() == Type::kList &&
         std::ranges::all_of(entry.Items(),
                             [](const Entry& item) { return item.type() == Type::kText; });
}

void RefuseTopLevelKeysIn(const Entry& entry) {
  if (entry.type() == Type::kList) std::ranges::for_each(entry.Items(), RefuseTopLevelKeysIn);
  if (entry.type() != Type::kTable) return;
  for (const Entry& member : entry.Members()) {
    if (BelongsAtTop(member)) {
      member.Fail(absl::StrCat("is inside a table; move `", member.key(),
                               " = ...` above the file's first [heading]"));
    }
    RefuseTopLevelKeysIn(member);
  }
}

}  // namespace

void RefuseMisplacedKeys(const Entry& root) {
  std::ranges::for_each(root.Members(), RefuseTopLevelKeysIn);
}

v1::Session ReadSession(const Entry& root) {
  v1::Session session;
  session.set_id(root["name"].As("session.id").Text());
  ReadSpace(root["space"], *session.mutable_spec());
  ReadFormulas(root, *session.mutable_spec());
  ReadGoal(root["goal"], *session.mutable_spec());
  *session.mutable_budget() = ReadBudget(root["budget"]);
  ReadSearch(root["search"], *session.mutable_spec());
  for (const Entry& label : root["labels"].As("session.labels").Members()) {
    label.As(absl::StrCat("session.labels[\"", label.key(), "\"]"));
    (*session.mutable_labels())[label.key()] = label.Text();
  }
  return session;
}

}  // namespace natgrad::worker
