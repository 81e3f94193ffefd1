// The Nelder-Mead simplex, for any number of points in flight.
//
// A vertex either rests or is on the move. Each request starts a move of the worst resting vertex
// through the centroid of n others, if enough of them rest, and otherwise adds a vertex. With one
// point in flight this is the classical method. With more, the spare vertices make it a complex, as
// in Box's method: the n are drawn at random, reflections overshoot so that it does not flatten,
// and a vertex whose contraction fails shrinks alone.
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
  // Gao and Han's (2012). For one or two dimensions they are the classical 2, 1/2 and 1/2.
  static SimplexCoefficients For(int dimension);

  double expansion;
  double contraction;
  double shrinkage;
  double complex_reflection;  // In place of 1, while there are spare vertices.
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

  // Forgets all vertices and flights, and lays out n vertices around `corner`. The corner itself is
  // for the caller to Place or Rest.
  void Rebuild(const geometry::Position& corner, double length, Random& random);

  // Adds a vertex that is yet to be evaluated, or one that has been.
  void Place(geometry::Position position);
  void Rest(Vertex vertex);

  const geometry::Position& Propose(Ticket ticket, Random& random);

  // Without an outcome the point counts as a failure, except that it does not become a vertex.
  // False if `ticket` is not in flight.
  bool Land(Ticket ticket, const std::optional<Outcome>& outcome);

  // For looking ahead (lookahead.h).
  void LandAll(const Outcome& outcome);
  void Rename(Ticket flight, Ticket name);
  Outcome MedianOutcome() const;

  // Null until a vertex rests.
  const Vertex* best() const { return resting_.empty() ? nullptr : &resting_.front(); }
  const geometry::Position& center() const { return best() ? best()->position : corner_; }

  // From the best vertex to the farthest of the next n, when so many last rested.
  double size() const { return size_; }

  // Whether n + 1 vertices rest, and the best n + 1 tie.
  bool Flat() const;

  int vertices() const { return resting_.size() + waiting_.size() + flying_.size(); }
  int in_flight() const { return flying_.size(); }
  int waiting() const { return waiting_.size(); }
  int64_t moves() const { return moves_; }

  void Transfer(Archive& archive);

 private:
  enum class Step : uint8_t { kPlace, kReflect, kExpand, kContractOutside, kContractInside };

  struct Move {
    void Transfer(Archive& archive) { archive(step, trial, origin, reflected); }

    Step step = Step::kPlace;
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
  std::deque<Move> waiting_;     // For a request.
  absl::btree_map<Ticket, Move> flying_;
  int64_t moves_ = 0;

  // Since spare vertices were last dropped.
  int most_in_flight_ = 0;
  int landings_ = 0;
};

}  // namespace natgrad
