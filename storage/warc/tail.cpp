#include "storage/warc/tail.hpp"

#include <fstream>
#include <memory>
#include <vector>

#include <fcntl.h>
#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <sys/stat.h>

#include "base/descriptor.hpp"
#include "base/time.hpp"

namespace forager::warc {
namespace {

// Commits come twice a second. A note much older than the records came out of a backup with the store.
constexpr std::int64_t longest_tail_seconds = 60;
constexpr std::uint32_t chunk_bytes = 64 * 1024;

}  // namespace

bool TailNote::write(Position committed) const {
  const auto now = std::chrono::floor<std::chrono::seconds>(wall_now().time_since_epoch());
  const std::string text = fmt::format("{} {} {}\n", committed.file, committed.size, now.count());
  const Descriptor note(::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  return note && ::pwrite(note.get(), text.data(), text.size(), 0) == std::ssize(text) &&
         ::fdatasync(note.get()) == 0;
}

void TailNote::remove() const {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

bool TailNote::vouches_for(Position committed, const std::filesystem::path& last_file) const {
  Position noted;
  std::int64_t began = 0;
  struct stat status{};
  std::ifstream note(path_);
  return note >> noted.file >> noted.size >> began && noted == committed &&
         ::stat(last_file.c_str(), &status) == 0 && status.st_mtime - longest_tail_seconds <= began;
}

std::uint64_t size_without_torn_record(const std::filesystem::path& file, std::uint64_t first_member) {
  const std::uint64_t size = std::filesystem::file_size(file);
  std::ifstream in(file, std::ios::binary);
  std::vector<std::uint8_t> input(chunk_bytes);
  std::vector<std::uint8_t> output(chunk_bytes);
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_GZIP;
  in.seekg(static_cast<std::streamoff>(first_member));

  std::uint64_t whole = first_member;
  for (std::uint64_t taken = first_member; whole < size;) {
    if (state->avail_in == 0 && taken < size) {
      if (in.read(reinterpret_cast<char*>(input.data()), chunk_bytes).gcount() == 0) return size;
      state->next_in = input.data();
      state->avail_in = static_cast<std::uint32_t>(in.gcount());
      taken += state->avail_in;
    }
    state->next_out = output.data();
    state->avail_out = chunk_bytes;
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return size;
    if (state->block_state == ISAL_BLOCK_FINISH) {
      whole = taken - state->avail_in;
      isal_inflate_reset(state.get());
    } else if (taken >= size && state->avail_in == 0 && state->avail_out != 0) {
      break;
    }
  }
  return whole;
}

}  // namespace forager::warc
