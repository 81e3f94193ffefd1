#include "client/worker/job/entry.h"

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/field_error.h"
#include "base/suggestion.h"

namespace natgrad::worker {
namespace {

// Every whole number up to this is a double.
constexpr double kLargestExact = 0x1p53;
constexpr absl::Duration kLongestDuration = absl::Hours(24 * 365 * 100);

}  // namespace

Entry::Type Entry::type() const {
  if (node_ == nullptr) return Type::kAbsent;
  if (node_->is_boolean()) return Type::kBoolean;
  if (node_->is_integer()) return Type::kInteger;
  if (node_->is_floating_point()) return Type::kReal;
  if (node_->is_string()) return Type::kText;
  if (node_->is_array()) return Type::kList;
  return node_->is_table() ? Type::kTable : Type::kOther;
}

Entry Entry::operator[](const std::string& key) const {
  const bool table = *this && Expect(Type::kTable, "a table");
  return Child(table ? node_->as_table()->get(key) : nullptr, key);
}

std::vector<Entry> Entry::Members() const {
  std::vector<Entry> members;
  if (!*this || !Expect(Type::kTable, "a table")) return members;
  for (const auto& [key, node] : *node_->as_table()) {
    members.push_back(Child(&node, std::string(key.str())));
  }
  std::ranges::sort(members, [](const Entry& left, const Entry& right) {
    return left.node_->source().begin < right.node_->source().begin;
  });
  return members;
}

void Entry::Allow(const std::vector<std::string>& keys) const {
  for (const Entry& member : Members()) {
    if (std::ranges::count(keys, member.key()) == 0) {
      member.Fail("unknown key; " + Suggest(member.key(), keys));
    }
  }
}

std::vector<Entry> Entry::Items() const {
  std::vector<Entry> items;
  if (!*this || !Expect(Type::kList, "a list in square brackets")) return items;
  for (const toml::node& node : *node_->as_array()) {
    Entry item = Child(&node, key_);
    item.path_ = absl::StrCat(path_, "[", items.size(), "]");
    items.push_back(std::move(item));
  }
  return items;
}

bool Entry::Boolean() const {
  return Expect(Type::kBoolean, "true or false") && node_->as_boolean()->get();
}

double Entry::Number() const {
  if (type() == Type::kInteger) return static_cast<double>(node_->as_integer()->get());
  const bool real = Expect(Type::kReal, "a number, such as 4.7e3, without quotes");
  return real ? node_->as_floating_point()->get() : 0;
}

int64_t Entry::Integer(int64_t least, int64_t most) const {
  int64_t number = least;
  if (type() == Type::kReal && std::abs(Number()) <= kLargestExact &&
      Number() == std::trunc(Number())) {
    number = static_cast<int64_t>(Number());
  } else if (Expect(Type::kInteger,
                    type() == Type::kText ? "a whole number, without quotes" : "a whole number")) {
    number = node_->as_integer()->get();
  }
  if (number < least) Fail(absl::StrCat("must be at least ", least, ", but is ", number));
  if (number > most) Fail(absl::StrCat("must be at most ", most, ", but is ", number));
  return std::clamp(number, least, most);
}

std::string Entry::Text() const {
  if (!Expect(Type::kText, "text in quotes")) return "";
  const std::string& text = node_->as_string()->get();
  if (text.find('\0') != std::string::npos) Fail("cannot hold a null character");
  return text;
}

std::string Entry::Word(const std::vector<std::string>& words) const {
  std::string word = absl::AsciiStrToLower(Text());
  if (std::ranges::count(words, word) > 0) return word;
  Fail(absl::StrCat("\"", Text(), "\" is unknown; ", Suggest(word, words)));
  return words.front();
}

absl::Duration Entry::Duration() const {
  absl::Duration duration;
  if (type() == Type::kInteger || type() == Type::kReal) {
    duration = absl::Seconds(Number());
  } else if (type() == Type::kText &&
             !absl::ParseDuration(absl::StrReplaceAll(Text(), {{" ", ""}}), &duration)) {
    duration = absl::ZeroDuration();
  }
  if (duration > absl::ZeroDuration() && duration <= kLongestDuration) return duration;
  Fail(R"(must be a time above zero and under 100 years: seconds, or text like "90s" or "1h30m")");
  return absl::ZeroDuration();
}

std::string Entry::CanonicalText() const {
  const std::string end(1, '\0');
  if (type() == Type::kText) return Text() + end;
  if (type() == Type::kBoolean) return (Boolean() ? "true" : "false") + end;
  if (type() == Type::kInteger || type() == Type::kReal) return NumberText(Number()) + end;
  std::vector<std::string> parts;
  if (type() == Type::kList) {
    for (const Entry& item : Items()) parts.push_back(item.CanonicalText());
  } else if (type() == Type::kTable) {
    for (const Entry& member : Members()) {
      parts.push_back(absl::StrCat(member.key(), end, member.CanonicalText()));
    }
    std::ranges::sort(parts);
  }
  return absl::StrCat("[", end, absl::StrJoin(parts, ""), "]", end);
}

Entry Entry::As(const std::string& field) const {
  PlaceElsewhere(field, Place());
  return *this;
}

void Entry::PlaceElsewhere(const std::string& field, const std::string& place) const {
  findings_->places[field] = place;
}

void Entry::Fail(const std::string& cause) const {
  FailElsewhere(absl::StrCat(Place(), ": ", cause));
}

void Entry::FailElsewhere(const std::string& message) const {
  findings_->status.Update(absl::InvalidArgumentError(message));
}

bool Entry::Expect(Type expected, const std::string& description) const {
  if (type() == expected) return true;
  Fail(*this ? "must be " + description : "is required");
  return false;
}

Entry Entry::Child(const toml::node* node, const std::string& key) const {
  Entry child = *this;
  child.node_ = node;
  child.key_ = key;
  child.path_ = path_.empty() ? key : absl::StrCat(path_, ".", key);
  child.line_ = node != nullptr ? static_cast<int>(node->source().begin.line) : line_;
  return child;
}

std::string Entry::Place() const { return absl::StrCat(findings_->file, ":", line_, ": ", path_); }

}  // namespace natgrad::worker
