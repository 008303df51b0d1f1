#include <istream>
#include <system_error>

#include <filterlib/filterlib.hpp>

#include "files.hpp"
#include "format.hpp"

namespace filterlib {

using namespace detail;

namespace {

std::unique_ptr<Filter> read_body(Reader& in) {
  switch (in.kind()) {
    case Kind::classic:
      return std::make_unique<ClassicBloom>(in);
    case Kind::blocked:
      return std::make_unique<BlockedBloom>(in);
    case Kind::scalable:
      return std::make_unique<ScalableBloom>(in);
    case Kind::counting:
      return std::make_unique<CountingBloom>(in);
    case Kind::deletable:
      return std::make_unique<DeletableBloom>(in);
    case Kind::cuckoo:
      return std::make_unique<CuckooFilter>(in);
    case Kind::fuse:
      return std::make_unique<FuseFilter>(in);
  }
  throw FormatError("the filter is of an unknown kind");
}

std::unique_ptr<Filter> read(const Reader::Source& source, std::uint64_t size, const LoadOptions& options) {
  Reader in(source, size, options);
  auto filter = read_body(in);
  in.finish();
  return filter;
}

std::unique_ptr<Filter> read_all(const Reader::Source& source, std::uint64_t size,
                                 const LoadOptions& options) {
  auto filter = read(source, size, options);
  char surplus = 0;
  if (source({&surplus, 1}) != 0) throw FormatError("the filter is damaged: other bytes follow it");
  return filter;
}

}  // namespace

std::unique_ptr<Filter> load_any(const std::filesystem::path& path, const LoadOptions& options) {
  InputFile file(path);
  std::error_code no_size;
  const std::uint64_t size = std::filesystem::file_size(path, no_size);
  try {
    return read_all([&](std::span<char> into) { return file.read(into); }, no_size ? unlimited : size,
                    options);
  } catch (const FormatError& error) {
    throw FormatError(path.string() + ": " + error.what());
  }
}

std::unique_ptr<Filter> load_any(std::istream& in, const LoadOptions& options) {
  const auto source = [&](std::span<char> into) {
    return static_cast<std::size_t>(in.read(into.data(), std::ssize(into)).gcount());
  };
  return read(source, unlimited, options);
}

std::unique_ptr<Filter> any_from_bytes(std::string_view bytes, const LoadOptions& options) {
  const auto source = [&](std::span<char> into) {
    const std::size_t count = bytes.copy(into.data(), into.size());
    bytes.remove_prefix(count);
    return count;
  };
  return read_all(source, bytes.size(), options);
}

bool is_filter_file(const std::filesystem::path& path) {
  std::array<char, magic.size()> start{};
  return InputFile(path).read(start) == start.size() && start == magic;
}

void detail::require_kind(Kind found, Kind wanted, const std::filesystem::path& path) {
  if (found == wanted) return;
  const std::string where = path.empty() ? "" : path.string() + ": ";
  throw FormatError(where + "expected a " + std::string(name(wanted)) + " filter, but found a " +
                    std::string(name(found)) + " filter");
}

}  // namespace filterlib
