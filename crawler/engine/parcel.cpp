#include "crawler/engine/parcel.hpp"

#include <bit>
#include <cstring>
#include <tuple>

#include "base/error.hpp"

namespace forager {
namespace {

static_assert(std::endian::native == std::endian::little, "fields are copied as they lie in memory");

// The URL follows, and link.size is its length.
auto fixed_fields(Parcel& p) {
  return std::tie(p.key, p.link.size, p.link.kind, p.link.nofollow, p.link.notable, p.link.modified,
                  p.source.id, p.source.depth, p.source.entry.hops, p.source.entry.chain, p.source.user_given,
                  p.source.in_sitemap, p.source.trap);
}

std::string_view take(std::string_view& bytes, std::size_t size) {
  if (bytes.size() < size) throw Error("the cluster's database is damaged: a row of its inbox ends too soon");
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

}  // namespace

void append_parcel(std::string& out, const Parcel& parcel) {
  Parcel sized = parcel;
  sized.link.size = static_cast<std::uint32_t>(parcel.url.size());
  std::apply(
      [&](const auto&... field) { (out.append(reinterpret_cast<const char*>(&field), sizeof field), ...); },
      fixed_fields(sized));
  out.append(parcel.url);
}

void each_parcel(std::string_view bytes, const Relay& visit) {
  while (!bytes.empty()) {
    Parcel parcel;
    std::apply(
        [&](auto&... field) {
          (take(bytes, sizeof field).copy(reinterpret_cast<char*>(&field), sizeof field), ...);
        },
        fixed_fields(parcel));
    parcel.url = take(bytes, parcel.link.size);
    visit(parcel);
  }
}

}  // namespace forager
