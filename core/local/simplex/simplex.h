// The simplex method of Nelder and Mead, "A Simplex Method for Function Minimization" (1965), for
// any number of points in flight.
//
// A vertex is either "resting", with a known result, or in the middle of a move: a reflection, and
// then perhaps an expansion or a contraction. Each request starts a move of the worst resting
// vertex through the centroid of n others, if enough vertices rest, and otherwise adds a vertex.
//
// With one point in flight this is the classical method. With more, the spare vertices make it a
// "complex", as in Box's method (1965): the n others are drawn at random, reflections overshoot so
// that the complex does not flatten, and a vertex whose contraction fails shrinks alone.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "absl/container/btree_map.h"
#include "core/local/simplex/geometry.h"
#include "core/optimizer.h"
#include "core/support/archive.h"

namespace natgrad {

struct SimplexCoefficients {
  // The adaptive coefficients of Gao and Han, "Implementing the Nelder-Mead Simplex Algorithm with
  // Adaptive Parameters" (2012). In one or two dimensions they are the classical 2, 1/2 and 1/2.
  static SimplexCoefficients For(int dimension);

  double expansion;
  double contraction;
  double shrinkage;
  // Replaces the reflection's 1 while there are spare vertices. Its formula is a heuristic.
  double complex_reflection;
};

struct Vertex {
  void Transfer(Archive& archive) { archive(position, outcome); }

  geometry::Position position;
  Outcome outcome;
};

class Simplex {
 public:
  Simplex(int dimension, SimplexCoefficients coefficients)
      : dimension_(dimension), coefficients_(coefficients) {}

  // Forgets all vertices and moves, and lays out n vertices around `corner`. The caller adds the
  // corner itself, by one of the next two functions.
  void Rebuild(const geometry::Position& corner, double length, Random& random);

  void AddUnevaluated(geometry::Position position);
  void AddEvaluated(Vertex vertex);

  const geometry::Position& Propose(Ticket ticket, Random& random);

  // Takes the result of a proposed point, and returns false if `ticket` is not in flight. Without
  // an outcome the point counts as a failure, except that it does not become a vertex.
  bool Observe(Ticket ticket, const std::optional<Outcome>& outcome);

  // For looking ahead (lookahead.h): ObserveAll gives every point in flight the same outcome, and
  // ChangeTicket puts a point in flight under another ticket.
  void ObserveAll(const Outcome& outcome);
  void ChangeTicket(Ticket flight, Ticket name);
  Outcome MedianOutcome() const;

  // Null until a vertex has a result.
  const Vertex* best() const { return resting_.empty() ? nullptr : &resting_.front(); }
  const geometry::Position& center() const { return best() ? best()->position : corner_; }

  // The distance from the best vertex to the farthest of the next n, as of the last time that n + 1
  // vertices rested.
  double size() const { return size_; }

  // Whether n + 1 vertices rest, and the best n + 1 tie.
  bool Flat() const;

  int vertices() const { return resting_.size() + waiting_.size() + in_flight_.size(); }
  int in_flight() const { return in_flight_.size(); }
  int waiting() const { return waiting_.size(); }
  int64_t moves() const { return moves_; }

  void Transfer(Archive& archive);

 private:
  enum class Step : uint8_t { kNewVertex, kReflect, kExpand, kContractOutside, kContractInside };

  struct Move {
    void Transfer(Archive& archive) { archive(step, trial, origin, reflected); }

    Step step = Step::kNewVertex;
    geometry::Position trial;
    Vertex origin = {};
    Vertex reflected = {};
  };

  int SpareVertices(int others) const;
  Move NextMove(Random& random);
  geometry::Position TrialOf(const Move& move, Random& random) const;
  Step StepAfterReflection(const Move& move) const;
  void Conclude(Move move, Vertex trial);
  void Shrink(const Vertex& origin);
  void DropSpareVertices();

  int dimension_;
  SimplexCoefficients coefficients_;

  geometry::Position corner_;
  double size_ = 0;
  std::vector<Vertex> resting_;  // Best first.
  std::deque<Move> waiting_;     // Moves whose next point has not been proposed yet.
  absl::btree_map<Ticket, Move> in_flight_;
  int64_t moves_ = 0;

  // Both are counted since spare vertices were last dropped.
  int most_in_flight_ = 0;
  int observations_ = 0;
};

}  // namespace natgrad
