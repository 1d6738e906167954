#include "cli/command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/error.hpp"
#include "base/names.hpp"
#include "cli/console.hpp"
#include "cli/words.hpp"

namespace escapade {
namespace {

// CLI11 only sorts the words. It reads numbers too loosely, so every value stays text.
void declare(CLI::App& app, const Command& command, Arguments& arguments) {
  CLI::App* const parser = app.add_subcommand(command.name, command.summary)->ignore_case()->allow_extras();
  if (!command.operand.empty()) {
    parser->add_option(command.operand, command.operand_help)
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
    option->each([&arguments, &flag](const std::string& value) { arguments.flags[flag.name].push_back(value); });
  }
}

[[noreturn]] void reject_command(const std::vector<Command>& commands, const std::string& cause) {
  throw InputError("{}; start with {}, as in `escapade render -o picture.png`, or see --help", cause,
                   list_choices(names_in(commands)));
}

[[noreturn]] void reject_word(const Command& command, const std::string& word, const std::vector<std::string>& words) {
  const std::string typed = word.substr(0, word.find('='));
  const std::string name = typed.substr(std::min(typed.size(), typed.find_first_not_of('-')));
  if (typed.starts_with('-') && !name.empty() && name[0] >= 'A') {
    throw InputError("{} is not a flag of {}; did you mean --{}? `escapade {} --help` lists them", shown(typed),
                     command.name, nearest_word(name, names_in(command.flags)), command.name);
  }
  // A stray word after a value is most often the rest of that value.
  const auto at = std::find(words.rbegin(), words.rend(), word);
  const Flag* const flag = words.rend() - at > 2 ? flag_named(command, at[2]) : nullptr;
  if (flag != nullptr && !flag->form.empty()) {
    throw InputError("--{0} {1} {2}: the value is one word; write --{0} {3}, in quotes if it has spaces", flag->name,
                     shown(at[1]), shown(word), flag->form);
  }
  throw InputError("{} is not expected here; put its flag before it, or see `escapade {} --help`", shown(word),
                   command.name);
}

// The words after the program's name, with the command first. "help render" is "render --help".
std::vector<std::string> words_of(const std::vector<Command>& commands, int argc, const char* const* argv) {
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  if (!words.empty() && lower_case(words.front()) == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words.empty()) reject_command(commands, "no command is given");
  const std::string first = lower_case(words.front());
  if (first == "--help" || first == "-h" || first == "--version") return {first};
  const auto command = std::ranges::find(commands, first, &Command::name);
  if (command == commands.end()) reject_command(commands, shown(words.front()) + " is not a command");
  return tidy_words(*command, words);
}

}  // namespace

std::vector<Command> all_commands() {
  return {render_command(), compare_command(), zoom_command(),        find_command(),
          info_command(),   devices_command(), completions_command(), manual_command()};
}

void dispatch(const std::vector<Command>& commands, int argc, const char* const* argv) {
  CLI::App app("Renders escape-time fractals with OpenCL.", "escapade");
  app.set_version_flag("--version", "escapade " ESCAPADE_VERSION);
  app.require_subcommand(0, 1)->allow_extras();
  app.get_formatter()->column_width(34);
  Arguments arguments;
  for (const Command& command : commands) declare(app, command, arguments);

  const std::vector<std::string> words = words_of(commands, argc, argv);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return print_data(app.help());
  } catch (const CLI::CallForVersion& version) {
    return print_data(std::string(version.what()) + "\n");
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; --help shows how to write it", error.what());
  }

  const std::vector<std::string> unknown = app.remaining(true);
  const auto dashes = std::ranges::find(words, "--");
  for (const Command& command : commands) {
    if (!app.got_subcommand(command.name)) continue;
    for (const std::string& word : unknown) {
      if (word == "--") continue;
      // CLI11 hands a command nothing that follows "--".
      const bool is_operand = !command.operand.empty() && std::find(dashes, words.end(), word) != words.end();
      if (!is_operand) reject_word(command, word, words);
      arguments.operands.push_back(word);
    }
    return command.run(arguments);
  }
}

}  // namespace escapade
