// The search's own memory of the front: a bounded, evenly spread set of feasible results that do
// not dominate each other. It steers the search, and is not the front that a session reports.
//
// All lengths are on the archive's ObjectiveScale, which follows the front. Each call takes time in
// proportion to the number of members.
#pragma once

#include <Eigen/Core>
#include <deque>
#include <vector>

#include "core/optimizer.h"
#include "core/pareto/dominance.h"
#include "core/pareto/search/objective_scale.h"
#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad::como {

struct Result {
  void Transfer(Archive& archive) { archive(point, outcome); }

  Point point;
  Outcome outcome;
};

// The members from which a new point is made, by their positions in the archive.
struct Parents {
  int first = 0;
  int across_gap = 0;        // The neighbour beyond the widest gap beside `first`.
  std::vector<int> nearest;  // Other members, nearest first. Empty if there is only one.
};

class FrontArchive {
 public:
  // As Problem::thresholds.
  explicit FrontArchive(Values thresholds);

  // Offers a result. Returns about how much hypervolume it adds, which is from 0 to 1.
  double Add(const Point& point, const Outcome& outcome);

  int size() const { return static_cast<int>(members_.size()); }
  int objectives() const { return static_cast<int>(thresholds_.size()); }
  const Point& point(int member) const { return members_[member].point; }
  const Outcome& outcome(int member) const { return members_[member].outcome; }
  double scaled(int member, int k) const { return columns_[k][member]; }
  const ObjectiveScale& scale() const { return scale_; }

  // The latest results that did not fail, oldest first, whether or not they are members.
  const std::deque<Result>& recent() const { return recent_; }

  bool has_thresholds() const;
  // Whether there are thresholds and a member is within them. Only such members are then of
  // interest, and otherwise all are.
  bool focused() const { return focused_; }
  double scaled_threshold(int k) const { return scale_.Scaled(k, thresholds_[k]); }

  // The next two need a member.

  // A scaled point between two random members of interest, which may lie in a gap of the front.
  Values RandomPlace(Random& random) const;
  // Mostly chooses the member beside the widest gap, and at times a random one.
  Parents ChooseParents(Random& random);

  // At most `count` other members, nearest first, from a random share of all. So they reach
  // anywhere from the nearest ones to the whole front. There must be another member.
  std::vector<int> SparseNeighbours(int member, int count, Random& random) const;

  // How far a scaled point must rise in every objective until a member covers it. It is negative
  // for a point behind the front.
  double Lead(const Values& place) const;

  void Transfer(Archive& archive);

 private:
  struct Member {
    void Transfer(Archive& archive) { archive(point, outcome, margin, log_room, tries); }

    Point point;
    Outcome outcome;
    // These two are as of the last look, since renewing all of them takes quadratic time.
    double margin = 0;    // Its Lead over the other members.
    double log_room = 0;  // The logarithm of the size of the widest gap beside it.
    int tries = 0;        // How often it, or a member that it hardly differs from, was a parent.
  };

  // For each member, the most by which it is worse than a place in any objective, and the most by
  // which it is better.
  struct Differences {
    Eigen::ArrayXd worse;
    Eigen::ArrayXd better;
  };

  struct Gap {
    int neighbour = 0;
    double log_size = 0;
  };

  double AddMember(const Point& point, const Outcome& outcome);
  Values ScaledValues(int member) const;
  Differences DifferencesFrom(const Values& place) const;
  Gap WidestGap(const Values& place, const Differences& differences) const;
  double Gain(const Values& place, const Differences& differences) const;
  bool IsWithinThresholds(const Outcome& outcome) const;
  bool IsOfInterest(int member) const;
  int RandomMember(Random& random) const;
  int MostPromisingMember() const;
  void Remove(int member);
  void RemoveMostCrowded();
  double WorstWorthwhile(int k) const;
  void Rescale();
  void FillColumns();

  Values thresholds_;
  std::vector<Member> members_;
  std::deque<Result> recent_;
  ObjectiveScale scale_;
  bool focused_ = false;
  int entries_since_rescaling_ = 0;
  // For each objective, the members' scaled values. Not saved.
  std::vector<std::vector<double>> columns_;
};

}  // namespace natgrad::como
