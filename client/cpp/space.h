// Short ways to declare parameters. The server checks them. For anything else, such as a step or a
// first guess, set the fields of the message that comes back.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <variant>
#include <vector>

#include "natgrad/v1/session.pb.h"

namespace natgrad::client {

using Option = std::variant<bool, int64_t, double, std::string>;

v1::Parameter Real(const std::string& name, double lower, double upper);
v1::Parameter LogReal(const std::string& name, double lower, double upper);
v1::Parameter Integer(const std::string& name, double lower, double upper);
v1::Parameter Choice(const std::string& name, const std::vector<Option>& options);
v1::Parameter Ordinal(const std::string& name, const std::vector<Option>& options);
v1::Parameter Vector(const std::string& name, int size,
                     double lower = -std::numeric_limits<double>::infinity(),
                     double upper = std::numeric_limits<double>::infinity());
v1::Parameter Spins(const std::string& name, int size);
v1::Parameter Bits(const std::string& name, int size);

// Minimizes the metric "value" with the algorithm "auto".
v1::Spec MakeSpec(const std::vector<v1::Parameter>& parameters);

v1::Value MakeValue(const Option& option);

}  // namespace natgrad::client
