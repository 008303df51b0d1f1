// The one file that includes CLI11, which is slow to compile.
#include "cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "base/ascii.hpp"
#include "base/error.hpp"
#include "base/version.hpp"
#include "cli/command_tree.hpp"
#include "config/nearest.hpp"
#include "config/print.hpp"

namespace forager::cli {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t help_column = 34;

std::string wrapped_help(std::string_view text) {
  std::string lines = config::wrap(text, "", page_width - help_column);
  if (!lines.empty()) lines.pop_back();
  return lines;
}

std::string footer(const Command& command) {
  std::string text;
  for (std::string_view rest = command.details; !rest.empty();) {
    const std::string_view paragraph = ascii::take_until(rest, '\n');
    if (!paragraph.empty()) text += config::wrap(paragraph, "", page_width) + "\n";
  }
  if (!command.examples.empty()) text += "Examples:\n";
  for (const std::string& example : command.examples) text += fmt::format("  {}\n", example);
  return std::string(ascii::trim(text));
}

// Shows an option's value by name, without CLI11's notes on its type.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(help_column);
    label("SUBCOMMAND", "COMMAND");
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_option_text().empty() ? "" : " " + option->get_option_text();
  }
};

// CLI11 reads a word in brackets as a list, which "[::1]" is not. A mark after it prevents that.
constexpr std::string_view shielded_end = "]\x1F";

std::string shielded(std::string word) {
  if (word.starts_with('[') && word.ends_with(']')) word += shielded_end.back();
  return word;
}

std::string unshielded(std::string text) {
  if (const std::size_t at = text.rfind(shielded_end); at != std::string::npos) text.erase(at + 1, 1);
  return text;
}

// Names the one of `known` that `word` misspells or is a part of, as --depth is of --max-depth.
std::string suggestion(const std::string& word, const std::vector<std::string>& known) {
  const std::string stem = word.substr(std::min(word.find_first_not_of('-'), word.size()));
  const auto distance = [&](const std::string& name) {
    const std::size_t edits = config::edit_distance(word, name);
    return stem.size() > 3 && name.find(stem) != std::string::npos ? std::min<std::size_t>(edits, 2) : edits;
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  return distance(nearest) <= 2 && stem.size() > 1 ? fmt::format(" (did you mean '{}'?)", nearest) : "";
}

// Empty if `text` is one of the option's choices.
std::string check_choice(const std::string& text, const Option& option, const Command& command) {
  const auto offers = [&](const Option& one) { return std::ranges::count(one.choices(), text) > 0; };
  if (offers(option)) return "";
  const auto other = std::ranges::find_if(command.options, offers);
  return fmt::format("'{}' is not one of {}{}", text, option.value,
                     other == command.options.end()
                         ? suggestion(text, option.choices())
                         : fmt::format(" (did you mean '{} {}'?)", other->names, text));
}

class Parser {
 public:
  Parser() : app_(root_command().summary, root_command().name) {
    app_.formatter(std::make_shared<HelpFormatter>());
    app_.set_version_flag("--version", fmt::format("forager {}", version()), "Print the version and exit");
    describe(app_, root_command());
  }

  std::optional<Invocation> parse(int argc, char** argv) {
    std::vector<std::string> words;  // CLI11 takes them last first.
    for (int index = argc - 1; index > 0; --index) words.push_back(shielded(argv[index]));
    if (!words.empty() && words.back() == "help") {
      words.pop_back();
      words.insert(words.begin(), "--help");
    }
    try {
      app_.parse(words);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      throw UsageError(fmt::format("{}; see '{} --help'", unshielded(explain(error)), chosen().path));
    }
    const Chosen found = chosen();
    if (found.command->run == nullptr) {
      fmt::print(stderr, "{}", app_.help());
      throw UsageError(fmt::format("'{}' needs a command", found.path));
    }
    Invocation invocation{found.command};
    for (const Option& option : found.command->options) {
      const std::string name = option.all_names().back();
      std::vector<std::string> values = found.app->get_option(name)->results();
      std::ranges::transform(values, values.begin(), unshielded);
      invocation.arguments.add(name, std::move(values));
    }
    for (const CLI::App* app = &app_; app != nullptr; app = child_of(*app)) collect(*app, invocation);
    return invocation;
  }

 private:
  struct Chosen {
    const CLI::App* app;
    const Command* command;
    std::string path;
  };

  static const CLI::App* child_of(const CLI::App& app) {
    const std::vector<CLI::App*> children = app.get_subcommands();
    return children.empty() ? nullptr : children.front();
  }

  Chosen chosen() const {
    Chosen found{&app_, &root_command(), root_command().name};
    while (const CLI::App* child = child_of(*found.app)) {
      const Command& command =
          *std::ranges::find(found.command->subcommands, child->get_name(), &Command::name);
      found = {child, &command, found.path + " " + command.name};
    }
    return found;
  }

  std::string explain(const CLI::ParseError& error) const {
    const Chosen found = chosen();
    const std::vector<std::string> extras = app_.remaining(true);
    if (dynamic_cast<const CLI::ExtrasError*>(&error) == nullptr || extras.empty()) return error.what();
    const std::string& word = extras.front();
    if (word.starts_with('-')) {
      const std::string name = word.substr(0, word.find('='));
      std::vector<std::string> known;
      for (const CLI::Option* option : found.app->get_options()) known.push_back(option->get_name());
      return fmt::format("unknown option '{}'{}", name, suggestion(name, known));
    }
    std::vector<std::string> known;
    std::ranges::transform(found.command->subcommands, std::back_inserter(known), &Command::name);
    if (known.empty()) return fmt::format("unexpected argument '{}'", word);
    return fmt::format("unknown command '{}'{}", word, suggestion(word, known));
  }

  static CLI::Option* add_option(CLI::App& app, const Option& option, const Command& command) {
    if (option.is_named() && option.value.empty())
      return app.add_flag(option.names)->description(wrapped_help(option.help));
    CLI::Option* added = app.add_option(option.names)->description(wrapped_help(option.help));
    added->option_text(option.value)->required(option.required);
    // A repeated option keeps all its values, and Arguments picks the last where one is wanted.
    if (option.is_named() || option.many) added->take_all();
    if (!option.is_named() && option.many) added->expected(1, -1)->allow_extra_args();
    if (!option.choices().empty())
      added->check(
          [option, &command](const std::string& text) { return check_choice(text, option, command); });
    return added;
  }

  void add_flags(CLI::App& app, const Command& command, const std::vector<config::Flag>& flags,
                 const std::string& group) {
    for (const config::Flag& flag : flags) {
      const CLI::Option* added = add_option(app, as_option(flag), command)->group(group);
      if (!flag.key.empty()) flag_of_[added] = flag;
    }
  }

  void describe(CLI::App& app, const Command& command) {
    app.footer(footer(command));
    app.require_subcommand(0, 1);
    for (const Option& option : command.options) add_option(app, option, command);
    add_flags(app, command, setting_flags(command), "Settings");
    add_flags(app, command, common_flags(), "Options for every command");
    for (const Command& child : command.subcommands)
      describe(*app.add_subcommand(child.name, child.summary)->group("Commands"), child);
  }

  void collect(const CLI::App& app, Invocation& invocation) const {
    std::map<const CLI::Option*, std::size_t> taken;
    for (const CLI::Option* option : app.parse_order()) {
      const std::string value = unshielded(option->results().at(taken[option]++));
      if (const auto entry = flag_of_.find(option); entry != flag_of_.end()) {
        const config::Flag& flag = entry->second;
        if (flag.value_name.empty() && value != "true") {
          throw UsageError(fmt::format("{} takes no value; use --set {}=VALUE", flag.names, flag.key));
        }
        invocation.overrides.push_back(
            {flag.key, flag.value_name.empty() ? flag.implied : value, option->get_name(), true});
      } else if (option->check_lname("config")) {
        if (invocation.settings_file) throw UsageError("-c takes one file; use --set for further values");
        invocation.settings_file = value;
      } else if (option->check_lname("set")) {
        const std::size_t equals = value.find('=');
        if (equals == std::string::npos) throw UsageError("--set takes KEY=VALUE, as in politeness.delay=2s");
        invocation.overrides.push_back(
            {std::string(ascii::trim(value.substr(0, equals))), value.substr(equals + 1), "--set"});
      }
    }
  }

  CLI::App app_;
  std::map<const CLI::Option*, config::Flag> flag_of_;
};

}  // namespace

std::optional<Invocation> parse_command_line(int argc, char** argv) {
  return Parser().parse(argc, argv);
}

}  // namespace forager::cli
