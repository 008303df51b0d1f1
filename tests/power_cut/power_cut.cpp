// Loaded with LD_PRELOAD, this notes what a disk is bound to hold when the power fails, and then fails it.
//
// POWER_CUT_SYNCED names a folder. Each sync of a file leaves a copy there, named by its inode, and each sync
// of a folder leaves the list of its entries. The process is killed just before its Nth write or sync, where
// POWER_CUT_AT gives N. tests/e2e/test_durability.py builds the disk's contents from those notes.

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

namespace fs = std::filesystem;

// Held throughout each call, so that the cut never falls inside another thread's note.
std::mutex calls;

void count_call() {
  static long left = std::strtol(std::getenv("POWER_CUT_AT"), nullptr, 10);
  if (--left == 0) std::raise(SIGKILL);
}

ssize_t write_at(int fd, const void* bytes, size_t size, off_t offset) {
  const std::scoped_lock lock(calls);
  count_call();
  return ::syscall(SYS_pwrite64, fd, bytes, size, offset);
}

int note_sync(int fd) {
  const std::scoped_lock lock(calls);
  count_call();
  struct stat status{};
  if (::fstat(fd, &status) != 0) return -1;
  const fs::path source = "/proc/self/fd/" + std::to_string(fd);
  std::ofstream note(fs::path(std::getenv("POWER_CUT_SYNCED")) / std::to_string(status.st_ino));
  if (S_ISDIR(status.st_mode)) {
    for (const auto& entry : fs::directory_iterator(source)) note << entry.path().filename().string() << '\n';
  } else if (status.st_size > 0) {
    note << std::ifstream(source).rdbuf();
  }
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones.
extern "C" {

ssize_t pwrite(int fd, const void* bytes, size_t size, off_t offset) {
  return write_at(fd, bytes, size, offset);
}

ssize_t pwrite64(int fd, const void* bytes, size_t size, off64_t offset) {
  return write_at(fd, bytes, size, offset);
}

int fsync(int fd) {
  return note_sync(fd);
}

int fdatasync(int fd) {
  return note_sync(fd);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
