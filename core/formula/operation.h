// The operations of which an expression consists, and their values.
#pragma once

#include <cmath>
#include <cstdint>

namespace natgrad::formula {

// They are ordered by their number of operands.
enum class Operation : uint8_t {
  kConstant,
  kInput,

  kNegate,
  kNot,
  kAbs,
  kSign,
  kFloor,
  kCeil,
  kRound,
  kSqrt,
  kExp,
  kLog,
  kLog2,
  kLog10,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,

  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kModulo,
  kPower,
  kAtan2,
  kHypot,
  kMin,
  kMax,
  kBelow,
  kAtMost,
  kEqual,
  kUnequal,
  // Whether a choice's index is the given one. Unlike kEqual, it has no measure of nearness.
  kIsOption,
  kAnd,
  kOr,
  // The excesses of `and` and `or`, from those of their operands. They differ from kMax and kMin
  // where an operand is absent or NaN, since the other operand may then decide.
  kExcessOfBoth,
  kExcessOfEither,
  // The first operand, but absent if the second one is.
  kRequiring,

  kIf,
};

constexpr int OperandCount(Operation operation) {
  if (operation < Operation::kNegate) return 0;
  if (operation < Operation::kAdd) return 1;
  return operation < Operation::kIf ? 2 : 3;
}

// Whether kMin, kMax or an excess of two conditions has the value of its first operand.
inline bool SelectsFirst(Operation operation, double a, double b) {
  if (operation == Operation::kExcessOfEither) return a <= b || std::isnan(b);
  return (operation == Operation::kMin ? a <= b : a >= b) || std::isnan(a);
}

// As in Python, the remainder has the sign of the divisor.
inline double Modulo(double a, double b) {
  const double remainder = std::fmod(a, b);
  if (remainder == 0) return std::copysign(0.0, b);
  return (remainder < 0) == (b < 0) ? remainder : remainder + b;
}

// The value of an operation that has operands. Those that it does not have are ignored. Each
// operation rounds once, so a compiler has nothing to fuse or to reorder.
[[gnu::always_inline]] inline double Apply(Operation operation, double a, double b, double c) {
  using enum Operation;
  // clang-format off
  switch (operation) {
    case kConstant:
    case kInput: break;
    case kNegate: return -a;
    case kNot: return a == 0;
    case kAbs: return std::abs(a);
    case kSign: return a == 0 || std::isnan(a) ? a : std::copysign(1.0, a);
    case kFloor: return std::floor(a);
    case kCeil: return std::ceil(a);
    case kRound: return std::nearbyint(a);
    case kSqrt: return std::sqrt(a);
    case kExp: return std::exp(a);
    case kLog: return std::log(a);
    case kLog2: return std::log2(a);
    case kLog10: return std::log10(a);
    case kSin: return std::sin(a);
    case kCos: return std::cos(a);
    case kTan: return std::tan(a);
    case kAsin: return std::asin(a);
    case kAcos: return std::acos(a);
    case kAtan: return std::atan(a);
    case kSinh: return std::sinh(a);
    case kCosh: return std::cosh(a);
    case kTanh: return std::tanh(a);
    case kAdd: return a + b;
    case kSubtract: return a - b;
    case kMultiply: return a * b;
    case kDivide: return a / b;
    case kModulo: return Modulo(a, b);
    case kPower: return std::pow(a, b);
    case kAtan2: return std::atan2(a, b);
    case kHypot: return std::hypot(a, b);
    case kMin:
    case kMax:
    case kExcessOfBoth:
    case kExcessOfEither: return SelectsFirst(operation, a, b) ? a : b;
    case kBelow: return a < b;
    case kAtMost: return a <= b;
    case kEqual: return a == b;
    case kUnequal: return a < b || a > b;
    case kIsOption: return a >= b - 0.5 && a < b + 0.5;
    case kAnd: return a != 0 && b != 0;
    case kOr: return a != 0 || b != 0;
    case kRequiring: return a;
    case kIf: return a != 0 ? b : c;
  }
  // clang-format on
  return a;
}

}  // namespace natgrad::formula
