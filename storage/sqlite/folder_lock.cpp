#include "storage/sqlite/folder_lock.hpp"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "base/error.hpp"

namespace forager {

FolderLock::FolderLock(const std::filesystem::path& folder, std::string_view name) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw Error(fmt::format("cannot create the folder {}: {}", folder.string(), error.message()));
  file_ = Descriptor(::open((folder / name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file_) throw_errno(fmt::format("cannot write to the folder {}", folder.string()));
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw_errno(fmt::format("cannot lock the folder {}", folder.string()));
  throw Error(
      fmt::format("the folder {} is in use by another Forager process; stop it, or name another with -d",
                  folder.string()));
}

}  // namespace forager
