#include "interop/key_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "scene/settings.hpp"

namespace escapade {
namespace {

// Going through the table of settings keeps the value within the setting's limits.
void set_as_flag(Scene& scene, std::string_view name, const std::string& value) {
  std::ranges::find(scene_settings(), name, &Setting<Scene>::name)->parse(scene, value);
}

}  // namespace

void KeyFile::add(const std::string& key, const std::string& value, unsigned line) {
  const Field& first = fields_.try_emplace(lower_case(key), Field{key, value, line}).first->second;
  if (first.value != value) {
    throw InputError("{}:{}: {} has another value on line {}; keep one of them", name_, line, shown(key), first.line);
  }
}

const KeyFile::Field* KeyFile::find(std::string_view key) const {
  const auto found = fields_.find(lower_case(key));
  return found == fields_.end() ? nullptr : &found->second;
}

bool KeyFile::has_any(std::initializer_list<std::string_view> keys) const {
  return std::ranges::any_of(keys, [&](std::string_view key) { return has(key); });
}

void KeyFile::refuse(std::string_view key, std::string_view cause_and_fix) const {
  const Field& field = fields_.at(lower_case(key));
  throw InputError("{}:{}: {} is {}; {}", name_, field.line, field.key, shown(field.value), cause_and_fix);
}

void KeyFile::read(std::string_view key, const std::function<void(const std::string&)>& use) const {
  try {
    if (const Field* const field = find(key)) use(field->value);
  } catch (const InputError& error) {
    refuse(key, error.what());
  }
}

std::optional<std::string> KeyFile::text(std::string_view key) const {
  const Field* const field = find(key);
  return field == nullptr ? std::nullopt : std::optional(field->value);
}

std::optional<double> KeyFile::real(std::string_view key, double least, double most) const {
  std::optional<double> number;
  read(key, [&](const std::string& value) { number = parse_real(value, least, most); });
  return number;
}

std::optional<std::uint64_t> KeyFile::count(std::string_view key, std::uint64_t least, std::uint64_t most) const {
  std::optional<std::uint64_t> number;
  read(key, [&](const std::string& value) { number = parse_count(value, least, most); });
  return number;
}

std::optional<std::uint64_t> KeyFile::hint(std::string_view key) const try {
  return count(key, 0, most_steps);
} catch (const InputError&) {
  return std::nullopt;
}

std::optional<bool> KeyFile::flag(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const std::string word = lower_case(text(key).value_or(""));
  if (word == "1" || word == "on" || word == "true") return true;
  if (word == "0" || word == "off" || word == "false") return false;
  refuse(key, "use 1 or 0, or true or false");
}

void KeyFile::place(Scene& scene, std::string_view re_key, std::string_view im_key, std::string_view zoom_key) const {
  read(zoom_key, [&](const std::string& value) { set_as_flag(scene, "zoom", Decimal(value).text()); });
  for (const auto& [key, part] : {std::pair(re_key, &ExactComplex::re), std::pair(im_key, &ExactComplex::im)}) {
    read(key, [&scene, part = part](const std::string& value) {
      ExactComplex center = scene.framing.center.value_or(ExactComplex());
      center.*part = Decimal(value);
      set_as_flag(scene, "center", center.text());
    });
  }
}

std::optional<std::string> KeyFile::warning() const {
  if (differences_.empty()) return std::nullopt;
  return fmt::format("{}: the look differs from its author's: {}", name_, fmt::join(differences_, "; "));
}

}  // namespace escapade
