// Builds the settings in force. Flags and --set outrank the environment, which outranks the file, which
// outranks the defaults. A list given at one level replaces the list from the level below.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace forager {
struct Settings;
}

namespace forager::config {

// One value from the command line. Several for one list add up.
struct Override {
  std::string key;
  std::string value;
  std::string origin;    // "--delay", for messages.
  bool literal = false;  // One item of a list, even if it looks like YAML's [a, b].
};

// Throws UsageError, naming the file and line or the flag, and for an unknown key the nearest valid one.
Settings load(const std::optional<std::string>& file, const std::vector<Override>& overrides = {});

// A setting's command-line flag, or its environment variable.
struct Flag {
  std::string names;  // "-d,--dir"
  std::string key;
  std::string help;
  std::string value_name;  // "DURATION". Empty for a switch, which gives `implied`.
  std::string implied;
};

std::vector<Flag> flags();
std::vector<Flag> variables();

}  // namespace forager::config
