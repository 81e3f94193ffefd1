#include "core/pareto/archive/dominance_tree.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace natgrad {
namespace {

// Neither constant is tuned. Smaller leaves need more nodes, and a stricter balance more
// rebuilding.
constexpr size_t kMaxLeafVectors = 16;
constexpr double kMaxChildShare = 0.75;

// As Covers, but without branches, which would mostly be mispredicted.
bool CoversPadded(const PaddedValues& left, const PaddedValues& right) {
  bool covers = true;
#pragma GCC unroll 6
  for (size_t i = 0; i < left.size(); ++i) covers &= left[i] <= right[i];
  return covers;
}

}  // namespace

class DominanceTree::Node {
 public:
  // Splits on the first objective from `axis` on, cyclically, in which the vectors differ. Taking
  // turns needs no common scale for the objectives.
  Node(std::span<PaddedValues> vectors, size_t axis) : axis_(axis) {
    Measure(vectors);
    if (vectors.size() <= kMaxLeafVectors) {
      vectors_.assign(vectors.begin(), vectors.end());
      return;
    }
    for (int turn = 0; turn < kMaxObjectives && best_[axis_] == worst_[axis_]; ++turn) {
      axis_ = NextAxis();
    }
    const size_t half = vectors.size() / 2;
    std::ranges::nth_element(
        vectors, vectors.begin() + half,
        [&](const PaddedValues& left, const PaddedValues& right) { return Precedes(left, right); });
    pivot_ = vectors[half];
    lower_ = std::make_unique<Node>(vectors.first(half), NextAxis());
    upper_ = std::make_unique<Node>(vectors.subspan(half), NextAxis());
  }

  bool AnyCovers(const PaddedValues& vector) const {
    if (!CoversPadded(best_, vector)) return false;
    if (is_leaf()) {
      return std::ranges::any_of(vectors_, [&](auto& own) { return CoversPadded(own, vector); });
    }
    // A vector that covers this one is likeliest to be near it.
    const bool is_lower = Precedes(vector, pivot_);
    return (is_lower ? lower_ : upper_)->AnyCovers(vector) ||
           (is_lower ? upper_ : lower_)->AnyCovers(vector);
  }

  void Insert(const PaddedValues& vector) {
    Include(vector);
    ++size_;
    if (is_leaf()) {
      vectors_.push_back(vector);
      if (size_ > kMaxLeafVectors) Rebuild();
      return;
    }
    (Precedes(vector, pivot_) ? lower_ : upper_)->Insert(vector);
    if (IsLopsided()) Rebuild();
  }

  void ExtractCoveredBy(const PaddedValues& vector, std::vector<PaddedValues>& extracted) {
    if (!CoversPadded(vector, worst_)) return;
    const size_t before = extracted.size();
    if (is_leaf()) {
      std::erase_if(vectors_, [&](const PaddedValues& own) {
        if (!CoversPadded(vector, own)) return false;
        extracted.push_back(own);
        return true;
      });
      if (extracted.size() > before) Measure(vectors_);
      return;
    }
    lower_->ExtractCoveredBy(vector, extracted);
    upper_->ExtractCoveredBy(vector, extracted);
    if (extracted.size() == before) return;
    size_ = lower_->size_ + upper_->size_;
    for (size_t i = 0; i < best_.size(); ++i) {
      best_[i] = std::min(lower_->best_[i], upper_->best_[i]);
      worst_[i] = std::max(lower_->worst_[i], upper_->worst_[i]);
    }
    if (size_ <= kMaxLeafVectors / 2 || IsLopsided()) Rebuild();
  }

 private:
  bool is_leaf() const { return lower_ == nullptr; }
  size_t NextAxis() const { return (axis_ + 1) % kMaxObjectives; }

  // Ties are broken, so that many equal values of one objective cannot unbalance the tree.
  bool Precedes(const PaddedValues& left, const PaddedValues& right) const {
    return left[axis_] != right[axis_] ? left[axis_] < right[axis_] : left < right;
  }

  bool IsLopsided() const {
    return std::max(lower_->size_, upper_->size_) > kMaxChildShare * size_;
  }

  void Include(const PaddedValues& vector) {
    for (size_t i = 0; i < vector.size(); ++i) {
      best_[i] = std::min(best_[i], vector[i]);
      worst_[i] = std::max(worst_[i], vector[i]);
    }
  }

  void Measure(std::span<const PaddedValues> vectors) {
    size_ = vectors.size();
    best_.fill(HUGE_VAL);
    worst_.fill(-HUGE_VAL);
    for (const PaddedValues& vector : vectors) Include(vector);
  }

  void Collect(std::vector<PaddedValues>& all) const {
    all.insert(all.end(), vectors_.begin(), vectors_.end());
    if (is_leaf()) return;
    lower_->Collect(all);
    upper_->Collect(all);
  }

  void Rebuild() {
    std::vector<PaddedValues> all;
    all.reserve(size_);
    Collect(all);
    *this = Node(all, axis_);
  }

  PaddedValues best_ = {};
  PaddedValues worst_ = {};
  // Both are null in a leaf. `lower_` has the vectors that precede the pivot.
  std::unique_ptr<Node> lower_;
  std::unique_ptr<Node> upper_;
  std::vector<PaddedValues> vectors_;  // Empty unless this is a leaf.
  size_t size_ = 0;
  size_t axis_;
  PaddedValues pivot_ = {};
};

DominanceTree::DominanceTree(std::vector<PaddedValues> vectors)
    : root_(std::make_unique<Node>(vectors, /*axis=*/0)) {}
DominanceTree::DominanceTree(DominanceTree&&) noexcept = default;
DominanceTree& DominanceTree::operator=(DominanceTree&&) noexcept = default;
DominanceTree::~DominanceTree() = default;

bool DominanceTree::AnyCovers(const PaddedValues& vector) const { return root_->AnyCovers(vector); }

void DominanceTree::Insert(const PaddedValues& vector) { root_->Insert(vector); }

std::vector<PaddedValues> DominanceTree::ExtractCoveredBy(const PaddedValues& vector) {
  std::vector<PaddedValues> extracted;
  root_->ExtractCoveredBy(vector, extracted);
  return extracted;
}

}  // namespace natgrad
