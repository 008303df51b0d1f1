#include "base/error.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/core.h>

namespace forager {

void throw_errno(std::string_view action) {
  const int code = errno;
  throw Error(fmt::format("{}: {}", action, std::generic_category().message(code)));
}

}  // namespace forager
