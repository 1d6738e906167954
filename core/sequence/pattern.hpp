// The names of a sequence's frame files, such as frames/%05d.png.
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
  // Throws InputError, which names the pattern, for anything else.
  explicit FramePattern(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  // "." when the pattern names none.
  [[nodiscard]] std::filesystem::path folder() const;
  [[nodiscard]] std::string path(std::uint64_t number) const;
  // The number whose path ends in exactly this file name.
  [[nodiscard]] std::optional<std::uint64_t> number_of(std::string_view file_name) const;

 private:
  std::string text_;
  std::string folder_;  // With its last slash, or empty.
  std::string prefix_;
  std::string suffix_;
  unsigned digits_ = 1;
};

// Whether the text has a %d, %Nd or %0Nd, rightly placed or not.
bool looks_like_pattern(std::string_view text);

}  // namespace escapade
