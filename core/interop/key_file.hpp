// Reads the keys of another program's file, so that every error names the file, the line and the key.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "scene/scene.hpp"

namespace escapade {

// Sets one of the scene's settings as its flag would, which keeps the value within the setting's limits.
void set_as_flag(Scene& scene, std::string_view name, std::string_view value);
// Tells whether the word is among the patterns, which spaces separate. A * at a pattern's end stands for any ending.
bool is_listed(std::string_view word, std::string_view patterns);

// Keys match in any letter case. The readers are empty for an absent key, and throw InputError for a bad value.
class KeyFile {
 public:
  explicit KeyFile(std::string name) : name_(std::move(name)) {}

  // Throws when the key is there already with another value. A key that has several spellings is found under `alias`.
  void add(const std::string& key, const std::string& value, unsigned line, std::string_view alias = "");
  void erase(std::string_view key) { fields_.erase(lower_case(key)); }

  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }
  [[nodiscard]] bool has_any(std::initializer_list<std::string_view> keys) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::optional<double> real(std::string_view key, double least, double most) const;
  [[nodiscard]] std::optional<std::uint64_t> count(std::string_view key, std::uint64_t least, std::uint64_t most) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view key) const;
  // Reads a count on which no picture depends, so a bad one is passed over.
  [[nodiscard]] std::optional<std::uint64_t> hint(std::string_view key) const;
  // Calls `use` with the value if there is one, and puts the line and the key in front of an InputError from it.
  void read(std::string_view key, const std::function<void(const std::string&)>& use) const;
  // The file must have the key.
  [[noreturn]] void refuse(std::string_view key, std::string_view cause_and_fix) const;

  // Sets what the file has of the center and the zoom. A coordinate that nothing has given is 0.
  void place(Scene& scene, std::string_view re_key, std::string_view im_key, std::string_view zoom_key) const;
  // Sets the size if the file has both of its sides.
  void resize(Scene& scene, std::string_view width_key, std::string_view height_key) const;
  // Gives the key's value, if there is one, to the setting of that name.
  void set(Scene& scene, std::string_view key, std::string_view setting) const;

  // Notes something that only changes the look, and is not drawn as its author saw it.
  void note(std::string difference) { differences_.push_back(std::move(difference)); }
  // Notes a line that is not understood, and might move the view. The text is as a message shows it.
  void ignore(unsigned line, const std::string& text) { ignored_.try_emplace(line, text); }
  // Does so for each key whose value nothing has asked for, unless it is listed as harmless.
  void ignore_unread(std::string_view harmless_keys);
  // Gives a warning for each of the first ignored lines, and one for all the differences of the look.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct Field {
    std::string key;
    std::string value;
    unsigned line = 0;
    mutable bool is_read = false;
  };

  [[nodiscard]] const Field* find(std::string_view key) const;

  std::string name_;
  std::map<std::string, Field> fields_;
  std::vector<std::string> differences_;
  std::map<unsigned, std::string> ignored_;
};

}  // namespace escapade
