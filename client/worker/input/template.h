// Fills a trial's values into the placeholders of an argument, a variable or an input file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/input/placeholder.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// Text with placeholders, and with blocks that depend on whether a value is present:
// {{#active name}} ... {{#else}} ... {{#end}}. {{}} stands for "{{".
class Template {
 public:
  // The field of an error is the number of its line in `text`. A placeholder whose value may be
  // absent must say what it then becomes, unless it stands in a block that requires the value.
  static absl::StatusOr<Template> Parse(const std::string& text, const Shapes& shapes);

  // A placeholder whose format has lowered a parameter's precision.
  struct Rounding {
    int64_t line = 0;
    std::string placeholder;
  };

  // Lowers the precision of each parameter in `spec` to what its formats here can write, so that
  // the server proposes no other values. Returns the last placeholder that did so for each
  // parameter. The error names the placeholder.
  absl::StatusOr<std::map<std::string, Rounding>> LimitPrecisions(v1::Spec& spec) const;

  // In the next four methods, `values` must have the shapes that Parse was given.
  //
  // Refuses values that would not be written faithfully. The error names the placeholder.
  absl::Status CheckFormats(const Values& values) const;
  std::string Render(const Values& values) const;
  // As Render, but returns nothing if blocks or |omit have left out all of the text.
  std::optional<std::string> RenderUnlessLeftOut(const Values& values) const;
  // Renders a command-line argument. A template that is only an array's placeholder gives one
  // argument for each element, and one that is left out gives none.
  std::vector<std::string> RenderWords(const Values& values) const;

  // The names that the placeholders use, and those on which the blocks depend.
  std::set<std::string> names() const;
  std::set<std::string> block_names() const;

 private:
  class Parser;

  // A pair of double braces, with the text that leads up to it.
  struct Piece {
    enum class Kind : uint8_t { kPlaceholder, kActive, kElse, kEnd };

    std::string before;
    int64_t line = 0;
    Kind kind = Kind::kPlaceholder;
    Placeholder placeholder;
    // For kActive: the value that the block requires.
    std::string required;
    // For kActive and kElse: the index of the piece that ends their branch.
    size_t branch_end = 0;
  };

  // The pieces outside the branches that `values` leave out.
  std::vector<const Piece*> Reached(const Values& values) const;

  std::vector<Piece> pieces_;
  std::string end_;
};

}  // namespace natgrad::worker
