// Writes parameters' values as plain text and as JSON. Every number reads back exactly.
#pragma once

#include <string>

#include "natgrad/v1/space.pb.h"

namespace natgrad::client {

// Replaces each byte that is not part of a UTF-8 character by a question mark.
std::string ValidUtf8(std::string bytes);

// A value without quotes or brackets. An array's elements are separated by spaces.
std::string PlainText(const v1::Value& value);

// The same as PlainText and JsonText, but for a simulator's input. Fortran, YAML and argparse
// misread 24, 1e-04 and -3e-05, so a real always has a decimal point, and an exponent only if its
// size is extreme.
std::string InputText(const v1::Value& value);
std::string InputJson(const v1::Value& value);

// A value as plain JSON. A matrix is a list of its rows.
std::string JsonText(const v1::Value& value);
std::string JsonString(const std::string& text);
// JSON has no NaN or infinity: they are the strings "NaN", "Infinity" and "-Infinity".
std::string JsonNumber(double number);

}  // namespace natgrad::client
