// Puts a command line, as people type it, into the one spelling that CLI11 reads rightly.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace escapade {

// The flag that "--name", "--NAME=value" or "-n" stands for, or null.
const Flag* flag_named(const Command& command, std::string_view word);

// Every known flag becomes "--name", followed by its value as one word. Throws InputError when a value is missing.
std::vector<std::string> tidy_words(const Command& command, std::span<const std::string> words);

}  // namespace escapade
