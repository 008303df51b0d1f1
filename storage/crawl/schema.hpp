// Where a crawl lies in its folder.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace forager::schema {

inline std::filesystem::path database_path(const std::filesystem::path& folder) {
  return folder / "crawl.db";
}

inline std::filesystem::path archive_path(const std::filesystem::path& folder) {
  return folder / "warc";
}

// Held by whichever process crawls in the folder.
inline constexpr std::string_view lock_name = "crawl.lock";

// A URL that only nofollow pages link to is kept under this key, so that its own key stays new.
inline std::string nofollow_key(std::string_view key) {
  return "nofollow " + std::string(key);
}

}  // namespace forager::schema
