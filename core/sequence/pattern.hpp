// Names a sequence's frame files by a pattern such as frames/%05d.png.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace escapade {

// The file name has one %d or %0Nd, and %% is a percent sign. %Nd pads with zeros too, as it does for ffmpeg.
class FramePattern {
 public:
  // Throws InputError, which names the pattern, for any other text.
  explicit FramePattern(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  // The folder is "." when the pattern names none.
  [[nodiscard]] std::filesystem::path folder() const;
  [[nodiscard]] std::string path(std::uint64_t number) const;
  // Returns the number of the frame that has exactly this file name, if there is one.
  [[nodiscard]] std::optional<std::uint64_t> number_of(std::string_view file_name) const;

 private:
  std::string text_;
  std::string folder_;  // The folder ends in a slash, or is empty.
  std::string prefix_;
  std::string suffix_;
  unsigned digits_ = 1;
};

// Tells whether the text has a %d, %Nd or %0Nd, even a misplaced one.
bool looks_like_pattern(std::string_view text);

}  // namespace escapade
