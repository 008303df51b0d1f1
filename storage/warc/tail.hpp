// Tells a crash's tail from records that the store has only forgotten, as a restored backup of it has.
//
// From the first record after a commit until the next commit, a note beside the archive's folder holds the
// committed position and the time. What lies past a position may be destroyed only if the note vouches for
// it, so losing the note errs on the side of keeping.
#pragma once

#include <filesystem>

#include "storage/warc/format.hpp"

namespace forager::warc {

class TailNote {
 public:
  explicit TailNote(std::filesystem::path archive) : path_(archive.concat(".pending")) {}

  const std::filesystem::path& path() const { return path_; }

  // Syncs the note, but not its folder. False, with errno set, if it could not be written.
  [[nodiscard]] bool write(Position committed) const;
  void remove() const;

  // Whether all from `committed` to the end of `last_file` was written for one commit that never came.
  bool vouches_for(Position committed, const std::filesystem::path& last_file) const;

 private:
  std::filesystem::path path_;
};

// Where the gzip member starts that the file's end cuts short. Otherwise, even for a damaged file, its size.
std::uint64_t size_without_torn_record(const std::filesystem::path& file, std::uint64_t first_member);

}  // namespace forager::warc
