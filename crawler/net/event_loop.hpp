// One thread's wait on many sockets. Only wake() may be called from another thread.
#pragma once

#include <cstdint>
#include <vector>

#include "base/descriptor.hpp"
#include "base/time.hpp"

namespace forager {

struct Readiness {
  bool read = false;
  bool write = false;
};

class SocketHandler {
 public:
  virtual ~SocketHandler() = default;
  virtual void on_ready(int fd, Readiness ready) = 0;
};

class EventLoop {
 public:
  EventLoop();

  void watch(int fd, Readiness wanted, SocketHandler& handler);
  // Costs no system call unless the socket then becomes ready, since a kept-alive connection is usually
  // watched again before that.
  void unwatch(int fd);
  // Must be called before a socket that was ever watched is closed.
  void forget(int fd);

  // Waits for sockets, a wake() or the deadline, and calls the handlers of the sockets that are ready.
  void run_once(Instant deadline);
  void wake();

 private:
  struct Watch {
    SocketHandler* handler = nullptr;
    std::uint32_t registered = 0;  // the events that epoll holds for the socket
  };

  Watch& watch_of(int fd);
  void control(int operation, int fd, std::uint32_t events);

  Descriptor epoll_;
  Descriptor wake_;
  std::vector<Watch> watches_;  // by descriptor
};

}  // namespace forager
