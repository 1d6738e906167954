// Splits text that people paste or type into labels and values, and tells what the usual labels stand for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace escapade {

enum class LabelRole { Unknown, Re, Im, Center, Zoom, Iterations, Formula, Power, Julia };

struct LabelledValue {
  unsigned line = 0;
  std::string text;   // This is the line from this item on, as a message shows it.
  std::string label;  // Prose has its words before the first digit here.
  char mark = ' ';    // A colon, an equals sign or a space comes between the label and the value.
  std::string value;  // The value has no quotes or remark, and no i or x as its unit.
  LabelRole role = LabelRole::Unknown;
  bool is_plain = false;  // The line is the label, a colon and the value, and perhaps a remark.
};

// Takes decoded text, and leaves out comments. A line may have several values, as in "Re = -0.75, Im = 0.1".
std::vector<LabelledValue> labelled_values(std::string_view text);

// Tells whether the item holds the center, or one of its parts.
bool gives_center(const LabelledValue& item);
bool has_digit(std::string_view text);
// Tells whether the label is a known one, or speaks of the view and has a number, or the line names a formula.
bool may_move_view(const LabelledValue& item);

}  // namespace escapade
