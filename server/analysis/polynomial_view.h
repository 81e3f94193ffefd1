// Polynomials as the API shows them, with variables by name.
#pragma once

#include <string>
#include <vector>

#include "core/boolean/polynomial.h"
#include "natgrad/v1/distribution.pb.h"

namespace natgrad::server {

// A polynomial with the names of its variables: spin i is variables[i].
struct NamedPolynomial {
  std::vector<v1::BooleanVariable> variables;
  Polynomial polynomial;
};

// Returns a variable that has the integer `minus` at spin -1 and `plus` at spin +1.
v1::BooleanVariable WholeVariable(const std::string& name, int minus, int plus);

v1::Polynomial ViewPolynomial(const NamedPolynomial& named);

}  // namespace natgrad::server
