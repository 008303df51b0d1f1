#include "storage/sets/filter_pieces.hpp"

#include <istream>
#include <ostream>
#include <string>

namespace forager::sets {
namespace {

class PieceSink : public std::streambuf {
 public:
  explicit PieceSink(const std::function<void(std::string_view)>& take) : take_(take) { restart(); }

 protected:
  int sync() override {
    if (pptr() != pbase()) take_({pbase(), pptr()});
    restart();
    return 0;
  }
  int_type overflow(int_type c) override {
    sync();
    return c == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(c));
  }

 private:
  void restart() { setp(buffer_.data(), buffer_.data() + buffer_.size()); }

  const std::function<void(std::string_view)>& take_;
  std::string buffer_ = std::string(std::size_t{256} << 10U, '\0');
};

class PieceSource : public std::streambuf {
 public:
  explicit PieceSource(const std::function<std::string_view()>& next) : next_(next) {}

 protected:
  int_type underflow() override {
    piece_ = next_();
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return piece_.empty() ? traits_type::eof() : traits_type::to_int_type(piece_.front());
  }

 private:
  const std::function<std::string_view()>& next_;
  std::string piece_;
};

}  // namespace

// With badbit among its exceptions, a stream passes on what its buffer throws.
void save_in_pieces(const filterlib::Filter& filter, filterlib::SaveOptions options,
                    const std::function<void(std::string_view)>& take) {
  PieceSink sink(take);
  std::ostream out(&sink);
  out.exceptions(std::ios::badbit);
  filter.save(out, options);
  out.flush();
}

std::unique_ptr<filterlib::Filter> load_in_pieces(const filterlib::LoadOptions& options,
                                                  const std::function<std::string_view()>& next) {
  PieceSource source(next);
  std::istream in(&source);
  in.exceptions(std::ios::badbit);
  return filterlib::load_any(in, options);
}

}  // namespace forager::sets
