// The two failures that end a command. Their messages are shown to the user as they are, so each names
// its cause and, where there is one, the fix. Bad input from the web is never an exception.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace forager {

// The work could not be done: exit status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The command line or the settings are wrong: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Throws Error("<action>: <the system's words for errno>").
[[noreturn]] void throw_errno(std::string_view action);

}  // namespace forager
