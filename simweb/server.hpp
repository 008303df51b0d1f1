// Serves a simulated web from one background thread, for as long as the Server lives.
//
// All hosts share one socket, which is tied to the loopback device: no other machine can reach it. The
// thread blocks every signal. Members may be called from any thread.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "simweb/web.hpp"

namespace forager::simweb {

struct Totals {
  std::uint64_t requests = 0;
  std::uint64_t pages = 0;  // Whole pages sent with status 200, repeats included.
  std::uint64_t distinct_pages = 0;
  std::uint64_t not_modified = 0;
  std::uint64_t bytes = 0;
};

class Server {
 public:
  // Is listening when it returns. Throws Error if it cannot.
  explicit Server(Settings settings);
  ~Server();

  // Its settings hold the port in use.
  const Web& web() const;

  // The front page of a host, from 0 up to settings.hosts.
  std::string seed(std::uint64_t host) const { return web().url(host); }

  Totals totals() const;

  // Ages the pages as if `time` had passed.
  void advance(Duration time);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace forager::simweb
