// What the library throws, besides std::bad_alloc. Each message names its cause and can be shown as it is.
#pragma once

#include <stdexcept>

namespace filterlib {

// Thrown as itself when the system cannot read or write a file.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An argument is out of range, or two filters to merge do not match.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

// The bytes are not a whole, undamaged filter of the kind asked for, or the secret is wrong.
class FormatError : public Error {
 public:
  using Error::Error;
};

// The filter may not take the memory that the call needs.
class FullError : public Error {
 public:
  using Error::Error;
};

}  // namespace filterlib
