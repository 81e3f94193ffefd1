// Polynomials as the API shows them, with variables by name.
#pragma once

#include <string>
#include <vector>

#include "core/boolean/polynomial.h"
#include "natgrad/v1/distribution.pb.h"

namespace natgrad::server {

// Spin i is variables[i].
struct NamedPolynomial {
  std::vector<v1::BooleanVariable> variables;
  Polynomial polynomial;
};

// A variable whose two values are whole numbers.
v1::BooleanVariable WholeVariable(const std::string& name, int minus, int plus);

v1::Polynomial ViewPolynomial(const NamedPolynomial& named);

}  // namespace natgrad::server
