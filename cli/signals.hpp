// What signals do to a command.
#pragma once

#include "base/descriptor.hpp"
#include "base/time.hpp"

namespace forager::cli {

// While one exists, the first SIGINT or SIGTERM asks the command to stop and a second ends the process at
// once. There is at most one at a time; its methods may be called from any thread.
class StopSignal {
 public:
  StopSignal();
  StopSignal(const StopSignal&) = delete;
  StopSignal& operator=(const StopSignal&) = delete;
  ~StopSignal();

  // One atomic load, so fit for an inner loop.
  static bool requested();
  // Asks to stop as a signal would, waking whoever waits.
  static void request();

  // Returns requested(), as soon as it is true or after `timeout`.
  bool wait_for(Duration timeout) const;
  void wait() const;
  // Readable from the request on, for poll().
  int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
};

// A closed standard output (`| head`) ends the process quietly; a closed socket only fails the write.
void tame_broken_pipes();

}  // namespace forager::cli
