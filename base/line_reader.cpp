#include "base/line_reader.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <span>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/descriptor.hpp"
#include "base/error.hpp"

namespace forager {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Waits for at least one byte, and no longer. Returns 0 at the end.
  virtual std::size_t read(std::span<char> into) = 0;
};

namespace {

constexpr std::size_t block_bytes = std::size_t{256} << 10;

class FileSource final : public ByteSource {
 public:
  FileSource(Descriptor file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  std::size_t read(std::span<char> into) override {
    for (;;) {
      const ssize_t count = ::read(file_.get(), into.data(), into.size());
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) throw_errno("cannot read " + name_);
    }
  }

 private:
  Descriptor file_;
  std::string name_;
};

// Lets the first bytes be examined before they are read.
class PeekSource final : public ByteSource {
 public:
  explicit PeekSource(std::unique_ptr<ByteSource> inner) : inner_(std::move(inner)) {}

  // Waits for a further byte only while those so far match.
  bool starts_with(std::string_view magic) {
    while (head_.size() < magic.size() && magic.starts_with(head_) && !ended_) {
      char byte = 0;
      ended_ = inner_->read({&byte, 1}) == 0;
      if (!ended_) head_ += byte;
    }
    return head_.starts_with(magic);
  }

  std::size_t read(std::span<char> into) override {
    if (head_.empty()) return ended_ ? 0 : inner_->read(into);
    const std::size_t count = head_.copy(into.data(), into.size());
    head_.erase(0, count);
    return count;
  }

  void drop_head() { head_.clear(); }

 private:
  std::unique_ptr<ByteSource> inner_;
  std::string head_;
  bool ended_ = false;
};

// gzread() would wait for a full buffer, so this drives inflate() itself.
class GzipSource final : public ByteSource {
 public:
  GzipSource(std::unique_ptr<ByteSource> inner, std::string name)
      : inner_(std::move(inner)), name_(std::move(name)) {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }

  std::size_t read(std::span<char> into) override {
    stream_.next_out = reinterpret_cast<Bytef*>(into.data());
    stream_.avail_out = static_cast<uInt>(into.size());
    for (;;) {
      const int status = inflate(&stream_, Z_SYNC_FLUSH);
      if (status == Z_STREAM_END) inflateReset(&stream_);  // Another member may follow.
      if (stream_.avail_out != into.size()) return into.size() - stream_.avail_out;
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        throw Error(fmt::format("cannot read {}: its gzip data is damaged", name_));
      }
      if (stream_.avail_in != 0) continue;
      stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
      stream_.avail_in = static_cast<uInt>(inner_->read(input_));
      if (stream_.avail_in != 0) continue;
      if (stream_.total_in == 0) return 0;
      throw Error(fmt::format("cannot read {}: its gzip data is cut short", name_));
    }
  }

 private:
  std::unique_ptr<ByteSource> inner_;
  std::string name_;
  std::vector<char> input_ = std::vector<char>(block_bytes);
  z_stream stream_{};
};

// Input must begin with its byte order mark.
class Utf16Source final : public ByteSource {
 public:
  Utf16Source(std::unique_ptr<ByteSource> inner, std::string name)
      : inner_(std::move(inner)), name_(std::move(name)), converter_(iconv_open("UTF-8", "UTF-16")) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) throw_errno("cannot convert UTF-16");
  }
  ~Utf16Source() override { iconv_close(converter_); }

  std::size_t read(std::span<char> into) override {
    for (;;) {
      char* in = input_.data();
      char* out = into.data();
      std::size_t room = into.size();
      const bool invalid = iconv(converter_, &in, &held_, &out, &room) == SIZE_MAX && errno == EILSEQ;
      std::memmove(input_.data(), in, held_);
      if (room != into.size()) return into.size() - room;
      const std::size_t count = invalid ? 0 : inner_->read(std::span(input_).subspan(held_));
      if (count == 0 && held_ == 0) return 0;
      if (count == 0) throw Error(fmt::format("cannot read {}: its UTF-16 text is damaged", name_));
      held_ += count;
    }
  }

 private:
  std::unique_ptr<ByteSource> inner_;
  std::string name_;
  iconv_t converter_;
  std::vector<char> input_ = std::vector<char>(block_bytes);
  std::size_t held_ = 0;
};

std::unique_ptr<ByteSource> decode(std::unique_ptr<ByteSource> raw, const std::string& name) {
  auto source = std::make_unique<PeekSource>(std::move(raw));
  if (source->starts_with("\x1F\x8B")) {
    source = std::make_unique<PeekSource>(std::make_unique<GzipSource>(std::move(source), name));
  }
  if (source->starts_with("\xFF\xFE") || source->starts_with("\xFE\xFF")) {
    return std::make_unique<Utf16Source>(std::move(source), name);
  }
  if (source->starts_with("\xEF\xBB\xBF")) source->drop_head();
  return source;
}

}  // namespace

LineReader::LineReader(const std::string& path, std::size_t max_line_bytes)
    : name_(path == "-" ? "standard input" : path), max_line_bytes_(max_line_bytes) {
  Descriptor file(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) throw_errno("cannot read " + name_);
  regular_file_ = S_ISREG(status.st_mode);
  source_ = std::make_unique<FileSource>(std::move(file), name_);
}

LineReader::~LineReader() = default;

std::optional<Line> LineReader::next() {
  while (!buffered()) refill();
  if (begin_ == end_) return std::nullopt;
  const std::size_t size = stop_ - begin_;
  const Line line{{&buffer_[begin_], std::min(size, max_line_bytes_)}, ++number_, size > max_line_bytes_};
  pass_line_ending();
  return line;
}

void LineReader::pass_line_ending() {
  begin_ = std::min(stop_ + 1, end_);
  if (stop_ != end_ && buffer_[stop_] == '\r') {
    after_cr_ = begin_ == end_;
    if (!after_cr_ && buffer_[begin_] == '\n') ++begin_;
  }
  find_stop(begin_);
}

void LineReader::find_stop(std::size_t from) {
  const std::string_view text(buffer_.data(), end_);
  if (next_lf_ <= from) next_lf_ = std::min(text.find('\n', from), end_);
  if (next_cr_ <= from) next_cr_ = std::min(text.find('\r', from), end_);
  stop_ = std::min(next_lf_, next_cr_);
}

void LineReader::refill() {
  // The format is examined on the first read, so that the constructor never waits on a pipe.
  if (buffer_.empty()) source_ = decode(std::move(source_), name_);

  // One byte past the limit is enough to tell that the line is too long.
  const std::size_t kept = std::min(end_ - begin_, max_line_bytes_ + 1);
  if (begin_ != 0) std::memmove(buffer_.data(), buffer_.data() + begin_, kept);
  if (buffer_.size() < kept + block_bytes) buffer_.resize(kept + block_bytes);
  begin_ = 0;
  stop_ = next_lf_ = next_cr_ = end_ = kept;

  end_ += source_->read({&buffer_[kept], block_bytes});
  ended_ = end_ == kept;
  if (std::exchange(after_cr_, false) && !ended_ && buffer_[0] == '\n') begin_ = 1;
  find_stop(std::max(begin_, kept));
}

}  // namespace forager
