#include "web/api/presence.hpp"

#include <fcntl.h>

namespace forager::api {
namespace {

Descriptor open_folder(const std::filesystem::path& folder) {
  return Descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

}  // namespace

Descriptor mark_crawl_running(const std::filesystem::path& folder) {
  Descriptor mark = open_folder(folder);
  // On a file system that refuses this the crawl shows as stopped, which is no reason to fail it.
  const struct flock lock{.l_type = F_RDLCK};
  ::fcntl(mark.get(), F_OFD_SETLK, &lock);
  return mark;
}

bool is_crawl_running(const std::filesystem::path& folder) {
  struct flock lock{.l_type = F_WRLCK};
  return ::fcntl(open_folder(folder).get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace forager::api
