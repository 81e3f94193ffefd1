#include "client/worker/input/template.h"

#include <re2/re2.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "base/status_macros.h"

namespace natgrad::worker {
namespace {

constexpr size_t kMaxBlockDepth = 32;

// Returns the text without the lines that contain the `places`, which are in rising order.
std::string WithoutLinesAt(const std::string& text, const std::vector<size_t>& places) {
  std::string kept;
  size_t copied = 0;
  for (const size_t place : places) {
    if (place < copied) continue;
    const size_t line_start = place == 0 ? 0 : text.rfind('\n', place - 1) + 1;
    if (line_start > copied) kept.append(text, copied, line_start - copied);
    copied = std::min(text.find('\n', place), text.size() - 1) + 1;
  }
  return kept.append(text, std::min(copied, text.size()));
}

}  // namespace

class Template::Parser {
 public:
  Parser(const std::string& text, const Shapes& shapes)
      : text_(text), shapes_(shapes), rest_(text) {}

  absl::StatusOr<Template> Parse() && {
    static const RE2 braces(R"((?s)(.*?)\{\{([^{}\n]*)\}\})", RE2::Latin1);
    for (std::string before, inside; RE2::Consume(&rest_, braces, &before, &inside);) {
      result_.end_ += before;
      const size_t start = text_.size() - rest_.size() - inside.size() - 4;
      if (const absl::Status status = Add(inside, start); !status.ok()) {
        return ErrorAt(start, inside, std::string(status.message()));
      }
    }
    if (!open_.empty()) return ErrorAt(open_.back().start, open_.back().inside, "has no {{#end}}");
    result_.end_ += std::string(rest_);
    return std::move(result_);
  }

 private:
  // A block whose {{#end}} has not come yet.
  struct OpenBlock {
    size_t start = 0;
    std::string inside;
    // The index of the piece that began the present branch.
    size_t branch = 0;
    // The Shape::condition that holds in the present branch.
    std::string condition;
  };

  absl::Status ErrorAt(size_t start, const std::string& inside, const std::string& cause) const {
    return FieldError(absl::StrCat(1 + std::count(text_.data(), text_.data() + start, '\n')),
                      absl::StrCat("{{", inside, "}}: ", cause));
  }

  absl::Status Add(const std::string& inside, size_t start) {
    if (inside.empty()) {
      result_.end_ += "{{";
      return absl::OkStatus();
    }
    // A parameter's own name may begin like a block, so a placeholder is tried first.
    absl::StatusOr<Placeholder> placeholder = Placeholder::Parse(inside, shapes_);
    const std::string tag(absl::StripAsciiWhitespace(inside));
    line_ += std::count(text_.data() + counted_, text_.data() + start, '\n');
    counted_ = start;
    Piece piece{.line = line_};
    if (placeholder.ok() || !tag.starts_with('#')) {
      NATGRAD_ASSIGN_OR_RETURN(piece.placeholder, std::move(placeholder));
      NATGRAD_RETURN_IF_ERROR(RequireFallback(piece.placeholder));
    } else {
      NATGRAD_RETURN_IF_ERROR(ReadBlockTag(tag, start, piece));
      DropLineIfAlone(start);
    }
    piece.before = std::exchange(result_.end_, "");
    result_.pieces_.push_back(std::move(piece));
    return absl::OkStatus();
  }

  absl::Status RequireFallback(const Placeholder& placeholder) const {
    const std::string& name = placeholder.name();
    const Shape& shape = shapes_.at(name);
    if (shape.condition.empty() || placeholder.allows_absence() ||
        std::ranges::count(open_, shape.condition, &OpenBlock::condition) > 0) {
      return absl::OkStatus();
    }
    return absl::InvalidArgumentError(absl::StrCat(
        name,
        shape.derived ? " needs a parameter that may be inactive"
                      : " is active only when " + shape.condition,
        ". Add |else=TEXT to write a text in its place, add |omit to leave out the line, or put it "
        "between {{#active ",
        name, "}} and {{#end}}"));
  }

  absl::Status ReadBlockTag(const std::string& tag, size_t start, Piece& piece) {
    static const RE2 opening(R"(#active\s+(.+))", RE2::Latin1);
    const size_t index = result_.pieces_.size();
    if (RE2::FullMatch(tag, opening, &piece.required)) {
      NATGRAD_ASSIGN_OR_RETURN(const Shape shape, FindShape(shapes_, piece.required));
      if (open_.size() == kMaxBlockDepth) {
        return absl::InvalidArgumentError(
            absl::StrCat("blocks may be nested at most ", kMaxBlockDepth, " deep"));
      }
      piece.kind = Piece::Kind::kActive;
      open_.push_back({start, tag, index, shape.condition});
      return absl::OkStatus();
    }
    if (tag != "#else" && tag != "#end") {
      return absl::InvalidArgumentError("a block takes {{#active NAME}}, {{#else}} and {{#end}}");
    }
    if (open_.empty()) return absl::InvalidArgumentError("has no {{#active NAME}} before it");
    Piece& branch = result_.pieces_[open_.back().branch];
    branch.branch_end = index;
    if (tag == "#end") {
      piece.kind = Piece::Kind::kEnd;
      open_.pop_back();
      return absl::OkStatus();
    }
    if (branch.kind == Piece::Kind::kElse) {
      return absl::InvalidArgumentError("is the second one in its block");
    }
    piece.kind = Piece::Kind::kElse;
    open_.back().branch = index;
    open_.back().condition.clear();
    return absl::OkStatus();
  }

  // A tag that is alone on its line leaves no blank line, which fixed-format readers would mind.
  void DropLineIfAlone(size_t start) {
    static const RE2 line_end(R"([ \t]*(?:\r?\n|$))", RE2::Latin1);
    const size_t indent = std::string_view(text_).substr(0, start).find_last_not_of(" \t") + 1;
    if ((indent == 0 || text_[indent - 1] == '\n') && RE2::Consume(&rest_, line_end)) {
      result_.end_.resize(result_.end_.size() - (start - indent));
    }
  }

  const std::string& text_;
  const Shapes& shapes_;
  re2::StringPiece rest_;
  // The number of the line that holds the offset `counted_`.
  int64_t line_ = 1;
  size_t counted_ = 0;
  Template result_;
  std::vector<OpenBlock> open_;
};

absl::StatusOr<Template> Template::Parse(const std::string& text, const Shapes& shapes) {
  return Parser(text, shapes).Parse();
}

std::vector<const Template::Piece*> Template::Reached(const Values& values) const {
  std::vector<const Piece*> reached;
  for (size_t i = 0; i < pieces_.size(); ++i) {
    const Piece& piece = pieces_[i];
    reached.push_back(&piece);
    const bool inactive = piece.kind == Piece::Kind::kActive && !values.contains(piece.required);
    if (inactive || piece.kind == Piece::Kind::kElse) i = piece.branch_end;
  }
  return reached;
}

absl::StatusOr<std::map<std::string, Template::Rounding>> Template::LimitPrecisions(
    v1::Spec& spec) const {
  std::map<std::string, Rounding> roundings;
  for (const Piece& piece : pieces_) {
    if (piece.kind != Piece::Kind::kPlaceholder) continue;
    NATGRAD_ASSIGN_OR_RETURN(const bool lowered, piece.placeholder.LimitPrecisions(spec));
    if (lowered) roundings[piece.placeholder.name()] = {piece.line, piece.placeholder.InBraces()};
  }
  return roundings;
}

absl::Status Template::CheckFormats(const Values& values) const {
  UnpackedValues unpacked;
  for (const Piece* piece : Reached(values)) {
    if (piece->kind != Piece::Kind::kPlaceholder) continue;
    NATGRAD_RETURN_IF_ERROR(piece->placeholder.CheckFormats(values, unpacked));
  }
  return absl::OkStatus();
}

std::optional<std::string> Template::RenderUnlessLeftOut(const Values& values) const {
  UnpackedValues unpacked;
  std::string text;
  std::vector<size_t> omitted;
  bool has_block = false;
  for (const Piece* piece : Reached(values)) {
    text += piece->before;
    const Placeholder& placeholder = piece->placeholder;
    if (piece->kind != Piece::Kind::kPlaceholder) {
      has_block = true;
    } else if (placeholder.omits_line() && !values.contains(placeholder.name())) {
      omitted.push_back(text.size());
    } else {
      text += absl::StrJoin(placeholder.Words(values, unpacked), " ");
    }
  }
  text += end_;
  if (!omitted.empty()) text = WithoutLinesAt(text, omitted);
  if (text.empty() && (has_block || !omitted.empty())) return std::nullopt;
  return text;
}

std::string Template::Render(const Values& values) const {
  return RenderUnlessLeftOut(values).value_or("");
}

std::vector<std::string> Template::RenderWords(const Values& values) const {
  const std::optional<std::string> text = RenderUnlessLeftOut(values);
  if (!text) return {};
  std::vector<const Placeholder*> placeholders;
  bool has_other_text = !end_.empty();
  for (const Piece* piece : Reached(values)) {
    has_other_text = has_other_text || !piece->before.empty();
    if (piece->kind == Piece::Kind::kPlaceholder) placeholders.push_back(&piece->placeholder);
  }
  if (has_other_text || placeholders.size() != 1) return {*text};
  UnpackedValues unpacked;
  return placeholders.front()->Words(values, unpacked);
}

std::set<std::string> Template::names() const {
  std::set<std::string> names;
  for (const Piece& piece : pieces_) {
    if (piece.kind == Piece::Kind::kPlaceholder) names.insert(piece.placeholder.name());
  }
  return names;
}

std::set<std::string> Template::block_names() const {
  std::set<std::string> names;
  for (const Piece& piece : pieces_) {
    if (piece.kind == Piece::Kind::kActive) names.insert(piece.required);
  }
  return names;
}

}  // namespace natgrad::worker
