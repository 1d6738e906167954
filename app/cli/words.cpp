#include "cli/words.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

std::string take_word(std::span<const std::string>& rest) { return std::exchange(rest, rest.subspan(1)).front(); }

// A piece of a size, a point or a formula: a number, an operator, or the x of "100 x 100".
bool looks_like_value(const std::string& word) {
  return word != "-" && lower_case(word).find_first_not_of("0123456789.,+-*^eix") == std::string::npos &&
         word.find_first_of("0123456789+*^xX") != std::string::npos;
}

// CLI11 would take the next word for a missing value, even when that word is a flag.
std::string take_value(const Command& command, const Flag& flag, const std::string& word,
                       std::span<const std::string>& rest) {
  const auto value_follows = [&] {
    return !rest.empty() && !rest.front().starts_with("--") && flag_named(command, rest.front()) == nullptr;
  };
  const std::size_t equals = word.find('=');
  const bool is_attached = equals != std::string::npos;
  if (is_attached ? equals + 1 == word.size() : !value_follows()) {
    throw InputError("{}: the value is missing; write {} {}", word, word.substr(0, equals), flag.form);
  }
  std::string value = is_attached ? word.substr(equals + 1) : take_word(rest);
  // The shell splits an unquoted "-0.75, 0.1" at the space.
  while (value_follows() && (value.ends_with(',') || rest.front().starts_with(','))) value += take_word(rest);
  // A number after a value is the rest of that value, unless a scene has that name.
  std::error_code ignored;
  if (value_follows() && looks_like_value(rest.front()) && !std::filesystem::exists(rest.front(), ignored)) {
    throw InputError("--{0} {1} {2}: the value is one word; write --{0} {3}, in quotes if it has spaces", flag.name,
                     shown(value), shown(rest.front()), flag.form);
  }
  return value;
}

}  // namespace

const Flag* flag_named(const Command& command, std::string_view word) {
  const std::string_view typed = word.substr(0, word.find('='));
  const auto flag = std::ranges::find_if(command.flags, [&](const Flag& known) {
    return lower_case(typed) == "--" + known.name || (known.letter != 0 && typed == std::string{'-', known.letter});
  });
  return flag == command.flags.end() ? nullptr : &*flag;
}

std::vector<std::string> tidy_words(const Command& command, std::span<const std::string> words) {
  std::vector<std::string> tidy;
  while (!words.empty() && words.front() != "--") {
    const std::string word = take_word(words);
    // CLI11 would drop it, and it is most often a variable that a script forgot to set.
    if (word.empty()) throw InputError("an argument is empty; give a file's name there, or leave it out");
    const Flag* const flag = flag_named(command, word);
    tidy.push_back(flag != nullptr ? "--" + flag->name : word);
    if (flag == nullptr) continue;
    if (!flag->form.empty()) {
      tidy.push_back(take_value(command, *flag, word, words));
    } else if (word.find('=') != std::string::npos) {
      throw InputError("{}: this flag takes no value; write --{}", shown(word), flag->name);
    }
  }
  tidy.insert(tidy.end(), words.begin(), words.end());
  return tidy;
}

}  // namespace escapade
