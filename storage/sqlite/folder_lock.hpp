// Keeps a second writer out of a data folder. The system drops the lock when its process ends, however
// it ends, so a lock file left behind means nothing.
#pragma once

#include <filesystem>
#include <string_view>

#include "base/descriptor.hpp"

namespace forager {

class FolderLock {
 public:
  // Creates `folder` if need be and locks the file `name` in it, or throws Error at once. The file is
  // never a database: closing a second descriptor for one would drop SQLite's own locks.
  FolderLock(const std::filesystem::path& folder, std::string_view name);

 private:
  Descriptor file_;
};

}  // namespace forager
