#include "cli/command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/names.hpp"
#include "cli/console.hpp"
#include "cli/formula_help.hpp"
#include "cli/layer_help.hpp"

namespace escapade {
namespace {

// CLI11 only assigns words to flags and prints the help. It reads numbers too loosely, so every value stays text.
void declare(CLI::App& app, const Command& command, Arguments& arguments) {
  CLI::App* const parser = app.add_subcommand(command.name, command.summary)->ignore_case()->allow_extras();
  if (!command.operand.name.empty()) {
    parser->add_option(command.operand.name, command.operand.help)
        ->expected(0, -1)
        ->allow_extra_args()
        ->each([&arguments](const std::string& value) { arguments.operands.push_back(value); });
  }
  for (const Flag& flag : command.flags) {
    const std::string names = (flag.letter != 0 ? fmt::format("-{},--", flag.letter) : "--") + flag.name;
    const std::string& help = flag.help;
    CLI::Option* const option =
        flag.form.empty() ? parser->add_flag(names, help) : parser->add_option(names, help)->type_name(flag.form);
    option->group(flag.group)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    option->each([&arguments, &flag](const std::string& value) {
      arguments.flags[flag.name].push_back(flag.form.empty() ? "on" : value);
    });
  }
}

// Returns the flag that "--name", "--NAME=value" or "-n" stands for, or null.
const Flag* flag_named(const Command& command, std::string_view word) {
  const std::string_view typed = word.substr(0, word.find('='));
  const auto flag = std::ranges::find_if(command.flags, [&](const Flag& known) {
    return lower_case(typed) == "--" + known.name || (known.letter != 0 && typed == std::string{'-', known.letter});
  });
  return flag == command.flags.end() ? nullptr : &*flag;
}

[[noreturn]] void reject_command(const std::vector<Command>& commands, const std::string& cause) {
  throw InputError("{}; start with {}, as in `escapade render -o picture.png`, or see --help", cause,
                   list_choices(names_in(commands)));
}

[[noreturn]] void reject_split_value(const Flag& flag, std::string_view value, std::string_view rest) {
  throw InputError("--{0} {1} {2}: the value is one word; write --{0} {3}, in quotes if it has spaces", flag.name,
                   shown(value), shown(rest), flag.form);
}

[[noreturn]] void reject_flag(const Command& command, const std::string& typed, const std::string& name) {
  if (command.flags.empty()) throw InputError("{} is not a flag of {}; leave it out", shown(typed), command.name);
  const std::vector<Command> commands = all_commands();
  std::vector<std::string_view> owners;
  for (const Command& other : commands) {
    if (flag_named(other, typed) != nullptr) owners.push_back(other.name);
  }
  const std::string listing = fmt::format("`escapade {} --help` lists them", command.name);
  throw InputError("{} is not a flag of {}; {}", shown(typed), command.name,
                   owners.empty() ? suggestion(name, names_in(command.flags), "--{}", listing)
                                  : fmt::format("leave it out, or give it to {}", list_choices(owners)));
}

[[noreturn]] void reject_word(const Command& command, const std::string& word, const std::vector<std::string>& words) {
  const std::string typed = word.substr(0, word.find('='));
  const std::string name = typed.substr(std::min(typed.size(), typed.find_first_not_of('-')));
  if (typed.starts_with('-') && !name.empty() && name[0] >= 'A') reject_flag(command, typed, name);
  // A stray word after a value is most often the rest of that value.
  const auto at = std::find(words.rbegin(), words.rend(), word);
  const Flag* const flag = words.rend() - at > 2 ? flag_named(command, at[2]) : nullptr;
  if (flag != nullptr && !flag->form.empty()) reject_split_value(*flag, at[1], word);
  throw InputError("{} is not expected here; put its flag before it, or see `escapade {} --help`", shown(word),
                   command.name);
}

std::string take_word(std::span<const std::string>& rest) { return std::exchange(rest, rest.subspan(1)).front(); }

// Tells whether the word could be a piece of a size, a point or a formula: a number, an operator, or the x of "9 x 9".
bool looks_like_value(const std::string& word) {
  return lower_case(word).find_first_not_of("0123456789.,+-*^eix") == std::string::npos &&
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
  // A number after a value is the rest of that value, unless a scene file has that name.
  std::error_code ignored;
  if (value_follows() && looks_like_value(rest.front()) && !std::filesystem::exists(rest.front(), ignored)) {
    reject_split_value(flag, value, rest.front());
  }
  return value;
}

// Takes the words before "--", and spells every known flag as "--name", followed by its value as one word.
std::vector<std::string> take_flags(const Command& command, std::span<const std::string>& rest) {
  std::vector<std::string> words;
  while (!rest.empty()) {
    const std::string word = take_word(rest);
    if (word == "--") break;
    // CLI11 would drop an empty word, which is most often a variable that a script forgot to set.
    if (word.empty()) throw InputError("an argument is empty; give a file's name there, or leave it out");
    const Flag* const flag = flag_named(command, word);
    words.push_back(flag != nullptr ? "--" + flag->name : word);
    if (flag == nullptr) continue;
    if (!flag->form.empty()) {
      words.push_back(take_value(command, *flag, word, rest));
    } else if (word.find('=') != std::string::npos) {
      throw InputError("{}: this flag takes no value; write --{}", shown(word), flag->name);
    }
  }
  return words;
}

}  // namespace

std::vector<Command> all_commands() {
  return {render_command(),  compare_command(),     zoom_command(),  animate_command(),
          find_command(),    explore_command(),     looks_command(), info_command(),
          devices_command(), completions_command(), manual_command()};
}

void dispatch(const std::vector<Command>& commands, int argc, const char* const* argv) {
  CLI::App app("Renders escape-time fractals with OpenCL.", "escapade");
  app.set_version_flag("--version", "escapade " ESCAPADE_VERSION);
  app.require_subcommand(0, 1)->allow_extras();
  app.footer(
      "`escapade help formulas` lists the named formulas, and what a typed one may use.\n`escapade help layers` lists "
      "the keys of a layer, and what its expressions may use.");
  app.get_formatter()->column_width(34);
  Arguments arguments;
  for (const Command& command : commands) declare(app, command, arguments);

  std::vector<std::string> typed(argv + std::min(argc, 1), argv + argc);
  // "help render" means "render --help".
  if (!typed.empty() && lower_case(typed.front()) == "help") {
    typed.erase(typed.begin());
    if (typed.size() == 1 && lower_case(typed.front()) == "formulas") return print_data(formula_help());
    if (typed.size() == 1 && lower_case(typed.front()) == "layers") return print_data(layer_help());
    typed.insert(std::ranges::find(typed, "--"), "--help");
  }
  if (typed.empty()) reject_command(commands, "no command is given");
  const std::string first = lower_case(typed.front());
  const auto command = std::ranges::find(commands, first, &Command::name);
  if (command == commands.end() && first != "--help" && first != "-h" && first != "--version") {
    reject_command(commands, shown(typed.front()) + " is not a command");
  }

  std::span<const std::string> rest = typed;
  const std::vector<std::string> words = command == commands.end() ? std::vector{first} : take_flags(*command, rest);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return print_data(app.help());
  } catch (const CLI::CallForVersion& version) {
    return print_data(std::string(version.what()) + "\n");
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; --help shows how to write it", error.what());
  }

  if (const auto unknown = app.remaining(true); !unknown.empty()) reject_word(*command, unknown.front(), words);
  // The words after "--" are operands, which CLI11 would not hand to a subcommand.
  if (!rest.empty() && command->operand.name.empty()) reject_word(*command, rest.front(), typed);
  arguments.operands.insert(arguments.operands.end(), rest.begin(), rest.end());
  set_verbosity(arguments);
  command->run(arguments);
}

}  // namespace escapade
