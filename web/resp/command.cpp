#include "web/resp/command.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace forager::resp {
namespace {

// Matches one byte against the front of `pattern`, which is not a star, and takes that part off.
bool take_match(std::string_view& pattern, unsigned char byte) {
  const auto take = [&pattern] {
    const std::size_t size = pattern.size() > 1 && pattern.front() == '\\' ? 2 : 1;
    const auto taken = static_cast<unsigned char>(pattern[size - 1]);
    pattern.remove_prefix(size);
    return taken;
  };
  const auto skip = [&](char c) { return pattern.starts_with(c) && take(); };
  if (skip('?')) return true;
  if (!skip('[')) return take() == byte;
  const bool negated = skip('^');
  bool found = false;
  while (!pattern.empty() && !skip(']')) {
    const unsigned char from = take();
    const unsigned char to = pattern.size() > 1 && pattern[1] != ']' && skip('-') ? take() : from;
    found |= byte >= std::min(from, to) && byte <= std::max(from, to);
  }
  return found != negated;
}

}  // namespace

std::string Call::key(std::size_t index) const {
  return stored_name(client.database, words[index]);
}

std::int64_t Call::number_in(std::size_t index, std::int64_t least, std::int64_t most,
                             const std::string& error) const {
  const std::int64_t value = number(index, error);
  if (value < least || value > most) throw CommandError(error);
  return value;
}

void Call::wrong_arity() const {
  throw CommandError(fmt::format("ERR wrong number of arguments for '{}' command", ascii::lowered(words[0])));
}

const std::map<std::string_view, Command>& commands() {
  static const auto by_name = [] {
    std::map<std::string_view, Command> all;
    for (const auto table : {connection_commands(), key_commands(), bloom_commands(), cuckoo_commands()}) {
      for (const Command& command : table) all.emplace(command.name, command);
    }
    return all;
  }();
  return by_name;
}

// Only the last star is ever backtracked to, so the time is at worst the product of the lengths.
bool glob_matches(std::string_view pattern, std::string_view text) {
  if (pattern.size() > 4 * sets::max_name_bytes) throw CommandError("ERR a pattern is at most 4096 bytes");
  std::optional<std::pair<std::string_view, std::string_view>> after_star;
  while (!text.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      after_star = {pattern, text};
    } else if (!pattern.empty() && take_match(pattern, static_cast<unsigned char>(text.front()))) {
      text.remove_prefix(1);
    } else if (after_star) {
      after_star->second.remove_prefix(1);
      std::tie(pattern, text) = *after_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

std::string stored_name(unsigned database, std::string_view key) {
  // A key of database 0 that looks like another database's gets the prefix db0:, so no two share a name.
  if (database == 0 && split_name(key).second == key) return std::string(key);
  return fmt::format("db{}:{}", database, key);
}

std::pair<unsigned, std::string_view> split_name(std::string_view name) {
  if (name.starts_with("db")) {
    for (unsigned database = 0; database < database_count; ++database) {
      const std::string prefix = fmt::format("db{}:", database);
      if (name.starts_with(prefix)) return {database, name.substr(prefix.size())};
    }
  }
  return {0, name};
}

}  // namespace forager::resp
