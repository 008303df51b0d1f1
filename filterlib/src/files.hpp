// Files on disk. Failures throw Error with the path and the system's reason.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace filterlib::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);
  std::size_t read(std::span<char> into);

 private:
  std::filesystem::path path_;
  File file_;
};

// Takes the place of `path` on commit(), with its permissions, and leaves no trace otherwise. A symbolic link
// is followed. A device or a pipe cannot be replaced, and is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  File file_;
};

}  // namespace filterlib::detail
