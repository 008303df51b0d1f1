#include <array>
#include <ostream>

#include <filterlib/filter.hpp>

#include "files.hpp"
#include "format.hpp"
#include "sizing.hpp"

namespace filterlib {

using namespace detail;

std::string_view name(Kind kind) {
  constexpr std::array<std::string_view, 7> names{"classic",   "blocked", "scalable", "counting",
                                                  "deletable", "cuckoo",  "fuse"};
  return names.at(static_cast<std::size_t>(kind) - 1);
}

void Filter::save(const std::filesystem::path& path, SaveOptions options) const {
  AtomicFile file(path);
  Writer::save(*this, [&](std::string_view bytes) { file.write(bytes); }, options);
  file.commit();
}

void Filter::save(std::ostream& out, SaveOptions options) const {
  const auto sink = [&](std::span<const char> bytes) { out.write(bytes.data(), std::ssize(bytes)); };
  Writer::save(*this, sink, options);
  if (!out.flush()) throw Error("cannot write the filter to the stream");
}

std::string Filter::to_bytes(SaveOptions options) const {
  std::string all;
  Writer::save(*this, [&](std::string_view bytes) { all += bytes; }, options);
  return all;
}

void Filter::require_mergeable(const Filter& other) const {
  if (&other == this) throw ArgumentError("cannot merge a filter into itself");
  if (hasher_.keyed() != other.hasher_.keyed())
    throw ArgumentError("cannot merge a keyed filter with one that is not keyed");
  if (hasher_.keyed() && hasher_.id() != other.hasher_.id())
    throw ArgumentError("cannot merge filters that differ in their secret");
  require_same("seed", hasher_.id(), other.hasher_.id());
}

}  // namespace filterlib
