// Trials as CSV and as JSON Lines. Every number reads back exactly.
#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "natgrad/v1/session.pb.h"

namespace natgrad::cli {

// "reported", "not_finite" or "killed". Empty for a trial that has not failed.
std::string FailureKindName(v1::FailureKind kind);

// An object of plain values in the order of the space, with a matrix as a list of its rows.
std::string JsonParams(const v1::Spec& spec,
                       const google::protobuf::Map<std::string, v1::Value>& values);

std::string JsonLine(const v1::Spec& spec, const v1::Trial& trial);

// Such as "r1", "x[0]" and "m[0][2]", for the values of one point in the order of the space.
std::vector<std::string> VariableNames(const v1::Spec& spec,
                                       const google::protobuf::Map<std::string, v1::Value>& values);

// A table with a column for each element, metric, derivative, constraint and residual of the trials
// that were added.
class CsvLayout {
 public:
  explicit CsvLayout(v1::Spec spec) : spec_(std::move(spec)) {}

  void Add(const v1::Trial& trial);

  std::string Header() const;
  std::string Row(const v1::Trial& trial) const;

 private:
  v1::Spec spec_;
  // Each parameter's elements, as the first trial has them.
  std::vector<std::string> variables_;
  std::set<std::string> metrics_;
  int constraints_ = 0;
  int residuals_ = 0;
  // The shapes of the parameters that have derivatives.
  google::protobuf::Map<std::string, v1::Value> gradient_;
};

}  // namespace natgrad::cli
