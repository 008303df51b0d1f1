#include "crawler/net/event_loop.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <utility>

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "base/error.hpp"

namespace forager {

EventLoop::EventLoop()
    : epoll_(::epoll_create1(EPOLL_CLOEXEC)), wake_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!epoll_ || !wake_) throw_errno("cannot start an event loop");
  control(EPOLL_CTL_ADD, wake_.get(), EPOLLIN);
}

EventLoop::Watch& EventLoop::watch_of(int fd) {
  const auto index = static_cast<std::size_t>(fd);
  if (index >= watches_.size()) watches_.resize(index + 1);
  return watches_[index];
}

void EventLoop::control(int operation, int fd, std::uint32_t events) {
  epoll_event event{.events = events, .data = {.fd = fd}};
  // Callers are inside C libraries and cannot throw. A socket that epoll refuses ends by its timeout.
  ::epoll_ctl(epoll_.get(), operation, fd, &event);
}

void EventLoop::watch(int fd, Readiness wanted, SocketHandler& handler) {
  Watch& watch = watch_of(fd);
  const std::uint32_t events = EPOLLERR | (wanted.read ? EPOLLIN : 0U) | (wanted.write ? EPOLLOUT : 0U);
  if (watch.registered != events) control(watch.registered == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, fd, events);
  watch = {&handler, events};
}

void EventLoop::unwatch(int fd) {
  watch_of(fd).handler = nullptr;
}

void EventLoop::forget(int fd) {
  if (std::exchange(watch_of(fd), {}).registered != 0) control(EPOLL_CTL_DEL, fd, 0);
}

void EventLoop::run_once(Instant deadline) {
  const Instant now = instant_now();
  const auto wait =
      std::chrono::ceil<Duration>(std::clamp(deadline, now, now + std::chrono::minutes(1)) - now);
  std::array<epoll_event, 256> events;
  const int count = ::epoll_wait(epoll_.get(), events.data(), events.size(), static_cast<int>(wait.count()));
  if (count < 0 && errno != EINTR) throw_errno("cannot wait for sockets");

  for (const epoll_event& event : std::span(events).first(static_cast<std::size_t>(std::max(count, 0)))) {
    const int fd = event.data.fd;
    if (fd == wake_.get()) {
      eventfd_t ignored = 0;
      ::eventfd_read(fd, &ignored);
    } else if (Watch& watch = watch_of(fd); watch.handler != nullptr) {
      const bool broken = (event.events & (EPOLLERR | EPOLLHUP)) != 0;
      watch.handler->on_ready(fd, {broken || (event.events & EPOLLIN) != 0, (event.events & EPOLLOUT) != 0});
    } else {
      forget(fd);
    }
  }
}

void EventLoop::wake() {
  ::eventfd_write(wake_.get(), 1);
}

}  // namespace forager
