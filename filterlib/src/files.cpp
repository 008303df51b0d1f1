#include "files.hpp"

#include <cerrno>
#include <random>
#include <string>
#include <system_error>
#include <utility>

#include <unistd.h>

#include <filterlib/error.hpp>

namespace filterlib::detail {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& action, const fs::path& path) {
  const std::string reason = std::generic_category().message(errno);
  throw Error("cannot " + action + " " + path.string() + ": " + reason);
}

}  // namespace

InputFile::InputFile(fs::path path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe")) {
  if (!file_) fail("read", path_);
}

std::size_t InputFile::read(std::span<char> into) {
  const std::size_t count = std::fread(into.data(), 1, into.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail("read", path_);
  return count;
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  std::error_code ignored;
  const fs::file_status old = fs::status(path_, ignored);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    file_.reset(std::fopen(path_.c_str(), "wbe"));
    check(file_ != nullptr);
    return;
  }
  if (fs::exists(old) && fs::is_symlink(path_, ignored)) path_ = fs::canonical(path_);
  temporary_ = path_.string() + "." + std::to_string(std::random_device()()) + ".tmp";
  file_.reset(std::fopen(temporary_.c_str(), "wbxe"));
  check(file_ != nullptr);
  if (fs::exists(old)) fs::permissions(temporary_, old.permissions(), ignored);
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

void AtomicFile::commit() {
  check(std::fflush(file_.get()) == 0);
  if (temporary_.empty()) return;
  check(fsync(fileno(file_.get())) == 0);
  check(std::rename(temporary_.c_str(), path_.c_str()) == 0);
  temporary_.clear();
  // The rename survives a power cut only once its folder is synced. Not every file system allows that.
  const File folder(std::fopen((path_.parent_path() / ".").c_str(), "re"));
  if (folder) check(fsync(fileno(folder.get())) == 0 || errno == EINVAL);
}

void AtomicFile::check(bool succeeded) const {
  if (!succeeded) fail("write", path_);
}

}  // namespace filterlib::detail
