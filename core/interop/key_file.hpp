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

#include "scene/scene.hpp"

namespace escapade {

// Keys match in any letter case. The readers are empty for an absent key, and throw InputError for a bad value.
class KeyFile {
 public:
  explicit KeyFile(std::string name) : name_(std::move(name)) {}

  // Throws when the key is there already with another value.
  void add(const std::string& key, const std::string& value, unsigned line);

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

  // Notes something that only changes the look, and is not drawn as its author saw it.
  void note(std::string difference) { differences_.push_back(std::move(difference)); }
  // Gives all the notes in one line, if there are any.
  [[nodiscard]] std::optional<std::string> warning() const;

 private:
  struct Field {
    std::string key;
    std::string value;
    unsigned line = 0;
  };

  [[nodiscard]] const Field* find(std::string_view key) const;

  std::string name_;
  std::map<std::string, Field> fields_;
  std::vector<std::string> differences_;
};

}  // namespace escapade
