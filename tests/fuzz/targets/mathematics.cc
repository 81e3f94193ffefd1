#include <Eigen/Core>
#include <deque>
#include <map>
#include <set>

#include "base/status_macros.h"
#include "core/analysis/text/polynomial_parser.h"
#include "core/support/archive.h"
#include "tests/fuzz/targets/targets.h"

namespace natgrad::fuzz {
namespace {

// Every kind of value that an optimizer saves.
struct EveryKind {
  void Transfer(Archive& archive) {
    archive(flag, maybe, vector, fixed, matrix, text, pairs, map, set);
  }

  bool flag = true;
  std::optional<int> maybe = 7;
  Eigen::VectorXd vector = Eigen::VectorXd::Ones(2);
  Eigen::Vector2d fixed = Eigen::Vector2d::Ones();
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Identity(2, 3);
  std::string text = "text";
  std::deque<std::pair<int, bool>> pairs = {{1, true}};
  std::map<int, std::vector<double>> map = {{4, {5, 6}}, {-1, {}}};
  std::set<int64_t> set = {8, 9};
};

}  // namespace

absl::Status PolynomialText(const std::string& input) { return ParsePolynomial(input).status(); }

// Each two bytes are a place in a saved state, and a byte to put there.
absl::Status SavedState(const std::string& input) {
  EveryKind state;
  std::string bytes = Archive::Save(state);
  for (size_t i = 0; i + 1 < input.size(); i += 2) {
    bytes[static_cast<uint8_t>(input[i]) % bytes.size()] = input[i + 1];
  }
  NATGRAD_RETURN_IF_ERROR(Archive::Restore(bytes, state));
  const std::string saved = Archive::Save(state);
  EveryKind again;
  Require(Archive::Restore(saved, again).ok() && Archive::Save(again) == saved,
          "what was restored does not save and restore exactly");
  return absl::OkStatus();
}

}  // namespace natgrad::fuzz
