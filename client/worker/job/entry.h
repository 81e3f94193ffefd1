// Reads typed values from a TOML file, with errors that give the file, line and key.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace toml {
inline namespace v3 {
class node;
}  // namespace v3
}  // namespace toml

namespace natgrad::worker {

// The outcome of reading one TOML file, which all of its entries share.
struct Findings {
  std::string file;
  // The first error.
  absl::Status status;
  // See Job::places.
  std::map<std::string, std::string> places;
};

// A value in a TOML file, or a key that is absent. Reading it as the wrong type records an error
// and gives an empty value, so a reader runs straight through and checks the Findings once.
class Entry {
 public:
  enum class Type : uint8_t { kAbsent, kBoolean, kInteger, kReal, kText, kList, kTable, kOther };

  Entry(const toml::node& root, Findings& findings) : node_(&root), findings_(&findings) {}

  Type type() const;
  explicit operator bool() const { return node_ != nullptr; }
  const std::string& key() const { return key_; }

  Entry operator[](const std::string& key) const;
  // The members of a table, in the order of the file.
  std::vector<Entry> Members() const;
  // Records an error if the table has a key that is not among `keys`.
  void Allow(const std::vector<std::string>& keys) const;
  // The items of a list.
  std::vector<Entry> Items() const;

  bool Boolean() const;
  double Number() const;
  int64_t Integer(int64_t least, int64_t most = std::numeric_limits<int32_t>::max()) const;
  std::string Text() const;
  // One of `words`, in any letter case.
  std::string Word(const std::vector<std::string>& words) const;
  // Seconds, or text such as "1h30m".
  absl::Duration Duration() const;

  // The value as text that does not depend on its spelling or on the order of its keys. A null
  // character ends each word. Stored digests depend on this form.
  std::string CanonicalText() const;

  // Records that this entry sets the API's `field`, so that the server's errors about that field
  // can point here. Returns the entry.
  Entry As(const std::string& field) const;
  // Records that the API's `field` is set at `place`, which may be in another file.
  void PlaceElsewhere(const std::string& field, const std::string& place) const;
  // "FILE:LINE: KEY".
  std::string Place() const;
  // Records an error at this entry. Only the file's first error is kept.
  void Fail(const std::string& cause) const;
  // Records an error whose message already gives its place, in another file.
  void FailElsewhere(const std::string& message) const;

 private:
  // Records an error if the entry is not of the type.
  bool Expect(Type expected, const std::string& description) const;
  Entry Child(const toml::node* node, const std::string& key) const;

  const toml::node* node_;
  Findings* findings_;
  std::string key_;
  std::string path_;
  int line_ = 1;
};

}  // namespace natgrad::worker
