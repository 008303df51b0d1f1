// The whole program as one tree of commands, each with every flag that it takes. The parser, --help, the man
// page and the shell completions are all made from this.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "config/load.hpp"

namespace forager::cli {

const Command& root_command();

// Visits each command before its subcommands, the root included. A path is "forager filter build".
void each_command(const std::function<void(const std::string& path, const Command&)>& visit);

// The flags of the settings that a command names, and those that every command takes. -c and --set stand for
// no one setting, and have no key.
std::vector<config::Flag> setting_flags(const Command& command);
std::vector<config::Flag> common_flags();

Option as_option(const config::Flag& flag);

}  // namespace forager::cli
