#include "interop/key_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "scene/settings.hpp"

namespace escapade {

void set_as_flag(Scene& scene, std::string_view name, std::string_view value) {
  std::ranges::find(scene_settings(), name, &Setting<Scene>::name)->apply(scene, value, scene.warner());
}

bool is_listed(std::string_view word, std::string_view patterns) {
  return std::ranges::any_of(split(patterns, ' '), [&](std::string_view pattern) {
    return pattern.ends_with('*') ? word.starts_with(pattern.substr(0, pattern.size() - 1)) : word == pattern;
  });
}

void KeyFile::add(const std::string& key, const std::string& value, unsigned line, std::string_view alias) {
  const Field& first =
      fields_.try_emplace(lower_case(alias.empty() ? key : alias), Field{key, value, line}).first->second;
  if (first.value != value) {
    throw InputError("{}:{}: {} has another value on line {}; keep one of them", name_, line, shown(key), first.line);
  }
}

const KeyFile::Field* KeyFile::find(std::string_view key) const {
  const auto found = fields_.find(lower_case(key));
  return key.empty() || found == fields_.end() ? nullptr : &found->second;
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
    if (const std::optional<std::string> value = text(key)) use(*value);
  } catch (const InputError& error) {
    refuse(key, error.what());
  }
}

std::optional<std::string> KeyFile::text(std::string_view key) const {
  const Field* const field = find(key);
  if (field == nullptr) return std::nullopt;
  field->is_read = true;
  return field->value;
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

void KeyFile::resize(Scene& scene, std::string_view width_key, std::string_view height_key) const {
  const auto width = count(width_key, 1, longest_side);
  const auto height = count(height_key, 1, longest_side);
  if (width && height) scene.framing.resize({static_cast<std::uint32_t>(*width), static_cast<std::uint32_t>(*height)});
}

void KeyFile::set(Scene& scene, std::string_view key, std::string_view setting) const {
  read(key, [&](const std::string& value) { set_as_flag(scene, setting, value); });
}

void KeyFile::ignore_unread(std::string_view harmless_keys) {
  for (const auto& [key, field] : fields_) {
    if (!field.is_read && !is_listed(key, harmless_keys)) ignore(field.line, shown(field.key + "=" + field.value));
  }
}

std::vector<std::string> KeyFile::warnings() const {
  constexpr std::size_t most_lines = 5;
  std::vector<std::string> all;
  for (const auto& [line, text] : ignored_) {
    if (all.size() == most_lines) {
      all.push_back(fmt::format("{}: {} more lines are ignored", name_, ignored_.size() - most_lines));
      break;
    }
    all.push_back(fmt::format("{}:{}: {} is ignored; if it belongs to the view, give it as a flag", name_, line, text));
  }
  if (!differences_.empty())
    all.push_back(fmt::format("{}: the look differs from its author's: {}", name_, fmt::join(differences_, "; ")));
  return all;
}

}  // namespace escapade
