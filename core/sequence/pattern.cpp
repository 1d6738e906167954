#include "sequence/pattern.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

// Returns the N of a %Nd, given the text after the percent sign.
std::optional<std::string_view> width_field(std::string_view rest) {
  const std::size_t end = rest.find_first_not_of("0123456789");
  if (end == std::string_view::npos || rest[end] != 'd') return std::nullopt;
  return rest.substr(0, end);
}

[[noreturn]] void reject_pattern(std::string_view text, std::string_view cause_and_fix) {
  throw InputError("cannot name frames {}: {}", shown(text), cause_and_fix);
}

}  // namespace

FramePattern::FramePattern(std::string_view text) : text_(text) {
  constexpr unsigned most_digits = 20;
  bool numbered = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at + 1);
    if (text[at] != '%' || rest.starts_with('%')) {
      (numbered ? suffix_ : prefix_) += text[at];
      if (text[at] == '%') ++at;
      continue;
    }
    const auto width = width_field(rest);
    if (!width)
      reject_pattern(text, "a % starts no number; write %05d for the frame's number and %% for a percent sign");
    if (numbered) reject_pattern(text, "it has two numbers; keep one, and write %% for a percent sign");
    const bool too_long = std::from_chars(width->begin(), width->end(), digits_).ec == std::errc::result_out_of_range;
    if (too_long || digits_ > most_digits) {
      reject_pattern(text, fmt::format("the number is too wide; give it at most {} digits, as in %05d", most_digits));
    }
    numbered = true;
    at += width->size() + 1;
  }
  if (!numbered) reject_pattern(text, "it has no number; put %05d in the file name, as in frames/%05d.png");
  if (suffix_.find('/') != std::string::npos) {
    reject_pattern(text, "the number is in a folder's name; move it to the file name, as in frames/%05d.png");
  }
  digits_ = std::max(digits_, 1U);
  folder_ = prefix_.substr(0, prefix_.rfind('/') + 1);
  prefix_.erase(0, folder_.size());
}

std::filesystem::path FramePattern::folder() const {
  return folder_.empty() ? "." : std::filesystem::path(folder_).parent_path();
}

std::string FramePattern::path(std::uint64_t number) const {
  return fmt::format("{}{}{:0{}}{}", folder_, prefix_, number, digits_, suffix_);
}

std::optional<std::uint64_t> FramePattern::number_of(std::string_view file_name) const {
  if (file_name.size() <= prefix_.size() + suffix_.size()) return std::nullopt;
  std::uint64_t number = 0;
  std::from_chars(file_name.begin() + prefix_.size(), file_name.end() - suffix_.size(), number);
  if (std::string_view(path(number)).substr(folder_.size()) != file_name) return std::nullopt;
  return number;
}

bool looks_like_pattern(std::string_view text) {
  for (std::size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 2)) {
    if (width_field(text.substr(at + 1))) return true;
  }
  return false;
}

}  // namespace escapade
