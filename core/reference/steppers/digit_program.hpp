// Compiles a polynomial step to operations on digits: complex squares, signs, and sums with small factors. A product
// is two squares, as 4ab = (a + b)² − (a − b)².
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "reference/steppers/digit_stepper.hpp"
#include "reference/steppers/phase_program.hpp"

namespace escapade {

class DigitProgram {
 public:
  // The program takes `z` to the next Z in place. It is for a Z within the radius.
  DigitProgram(const PhaseProgram& phase, double radius, ComplexDigits& z, Squarer& squarer);
  DigitProgram(const DigitProgram&) = delete;
  DigitProgram& operator=(const DigitProgram&) = delete;
  ~DigitProgram() = default;

  // A program is not valid if some value could outgrow the first digit, or if it lacks an operation.
  [[nodiscard]] bool is_valid() const { return is_valid_; }
  void run() const {
    for (const std::function<void()>& operation : operations_) operation();
  }

 private:
  struct Summand {
    const Digits* digits = nullptr;
    double factor = 1;
    const double* sign = nullptr;  // An earlier operation sets this further factor, if there is one.

    friend bool operator==(const Summand&, const Summand&) = default;
  };
  using Sum = std::vector<Summand>;
  // A value is kept as sums until a square or a sign needs its digits.
  struct Value {
    Sum re, im;
    double bound = 0;  // The value is no longer than this.
  };

  static Value value_in(const ComplexDigits& digits, double bound) { return {{{&digits.re}}, {{&digits.im}}, bound}; }
  static Value negated(const Value& a);
  Value value_of(const Subterm& subterm);
  Value constant(const BigComplex& number);
  Value added(Value a, Value b);
  Value times_constant(Value a, const BigComplex& factor);
  Value product(const Value& a, const Value& b);
  Value power(std::size_t base, unsigned exponent);
  Value square(const Value& a);
  Value absolute(const Value& a);
  bool add_to_last_square(Value next);
  // Gives digits that hold the value, and adds the operations that write them if there are none yet.
  const ComplexDigits& digits_of(const Value& a);
  void write(ComplexDigits& to, const Value& a);

  const PhaseProgram& phase_;
  Squarer& squarer_;
  std::deque<ComplexDigits> registers_;
  std::deque<double> signs_;
  ComplexDigits &z_, &zero_, &sums_;
  double radius_;
  std::vector<Value> values_;  // Each subterm has one.
  std::map<std::tuple<NodeId, NodeId, unsigned>, Value> powers_;
  std::vector<std::function<void()>> operations_;
  struct {
    const ComplexDigits *from = nullptr, *to = nullptr;
    std::size_t operations = 0;  // There were so many with it.
  } last_square_;
  bool is_valid_ = true;
};

}  // namespace escapade
