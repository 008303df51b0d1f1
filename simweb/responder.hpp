// Turns the head of an HTTP/1.1 request into the bytes of its response. This is where the simulated web has
// a memory: failures that happen once, the totals and the request log.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/descriptor.hpp"
#include "simweb/server.hpp"

struct libdeflate_compressor;

namespace forager::simweb {

// What becomes of the connection once the response is sent.
enum class Then : std::uint8_t { keep_open, close, reset };

class Responder {
 public:
  explicit Responder(const Web& web);

  // Overwrites `response`. For one thread at a time.
  Then respond(std::uint64_t host, std::string_view head, std::string& response);

  // For any thread.
  Totals totals() const;
  void advance(Duration time) { skipped_ms_ += time.count(); }

 private:
  Failure inject_failure();
  void compress();
  void record(std::uint64_t host, std::string_view target, Failure failure, std::size_t bytes, Instant time);

  const Web& web_;
  Instant began_ = instant_now();
  std::atomic<Duration::rep> skipped_ms_ = 0;
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor_;
  Descriptor log_;
  Reply reply_;
  std::string packed_;
  std::unordered_set<std::uint64_t> failed_;
  std::uint64_t requests_ = 0;
  std::vector<bool> served_;

  mutable std::mutex totals_mutex_;
  Totals totals_;
};

}  // namespace forager::simweb
