#include "cli/signals.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>

#include <poll.h>
#include <sys/eventfd.h>

#include "base/error.hpp"

namespace forager::cli {
namespace {

std::atomic<bool> stop_requested = false;
std::atomic<bool> signalled = false;
std::atomic<int> stop_event = -1;

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(signal, &action, nullptr);
}

void die_of(int signal) {
  handle(signal, SIG_DFL);
  ::raise(signal);
}

void on_stop(int signal) {
  const int saved = errno;
  if (signalled.exchange(true)) die_of(signal);
  StopSignal::request();
  errno = saved;
}

void on_broken_pipe(int signal) {
  const int saved = errno;
  pollfd output{STDOUT_FILENO, 0, 0};
  if (::poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0) die_of(signal);
  errno = saved;
}

}  // namespace

StopSignal::StopSignal() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!event_) throw_errno("cannot watch for signals");
  stop_requested = false;
  signalled = false;
  stop_event = event_.get();
  handle(SIGINT, on_stop);
  handle(SIGTERM, on_stop);
}

StopSignal::~StopSignal() {
  handle(SIGINT, SIG_DFL);
  handle(SIGTERM, SIG_DFL);
  stop_event = -1;
}

bool StopSignal::requested() {
  return stop_requested.load(std::memory_order_relaxed);
}

void StopSignal::request() {
  stop_requested = true;
  ::eventfd_write(stop_event, 1);
}

bool StopSignal::wait_for(Duration timeout) const {
  pollfd event{event_.get(), POLLIN, 0};
  ::poll(&event, 1, static_cast<int>(std::clamp<Duration::rep>(timeout.count(), 0, INT_MAX)));
  return requested();
}

void StopSignal::wait() const {
  while (!wait_for(Duration::max())) {
  }
}

void tame_broken_pipes() {
  handle(SIGPIPE, on_broken_pipe);
}

}  // namespace forager::cli
