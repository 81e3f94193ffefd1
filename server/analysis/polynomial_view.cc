#include "server/analysis/polynomial_view.h"

namespace natgrad::server {

v1::BooleanVariable WholeVariable(const std::string& name, int minus, int plus) {
  v1::BooleanVariable variable;
  variable.set_name(name);
  variable.mutable_minus()->set_integer(minus);
  variable.mutable_plus()->set_integer(plus);
  return variable;
}

v1::Polynomial ViewPolynomial(const NamedPolynomial& named) {
  v1::Polynomial view;
  view.mutable_variables()->Add(named.variables.begin(), named.variables.end());
  for (const Term& term : named.polynomial) {
    v1::Term& added = *view.add_terms();
    for (const int spin : term.monomial) added.add_variables(named.variables[spin].name());
    added.set_coefficient(term.coefficient);
  }
  return view;
}

}  // namespace natgrad::server
