#include "base/version.hpp"

namespace forager {

std::string_view version() {
  return FORAGER_VERSION;
}

}  // namespace forager
