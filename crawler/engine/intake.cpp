#include "crawler/engine/intake.hpp"

#include <utility>

namespace forager {
namespace {

// A batch of this size is still in the processor's cache when the store thread reads it.
constexpr std::size_t worth_recording = 512 << 10;
constexpr std::size_t most_queued = 8 << 20;

// Sized exactly, since spare room would double what the queue holds.
Links survivors(const Links& links) {
  const auto survives = [&](std::size_t i) {
    return links.verdicts[i] != Verdict::seen || links.found[i].notable;
  };
  std::size_t count = 0;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < links.found.size(); ++i) {
    count += survives(i);
    bytes += survives(i) ? links.found[i].size : 0;
  }
  Links kept{.total = links.total, .other_scheme = links.other_scheme, .invalid = links.invalid};
  kept.found.reserve(count);
  kept.keys.reserve(count);
  kept.verdicts.reserve(count);
  kept.text.reserve(bytes);
  for (std::size_t i = 0; i < links.found.size(); ++i) {
    if (!survives(i)) continue;
    kept.add(links.url(links.found[i]), links.found[i], links.keys[i]);
    kept.verdicts.push_back(links.verdicts[i]);
  }
  return kept;
}

}  // namespace

void Intake::push(Outcome outcome, Links& links) {
  links.verdicts.resize(links.keys.size());
  seen_.screen(links.keys, links.verdicts);
  outcome.links = survivors(links);
  bytes_ += outcome.memory();
  queue_.push_back(std::move(outcome));
}

void Intake::submit_now(Outcome outcome, Links& links) {
  const std::scoped_lock lock(mutex_);
  push(std::move(outcome), links);
}

bool Intake::submit(Outcome outcome, Links& links) {
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [this] { return bytes_ < most_queued || closed_; });
  if (closed_) return false;
  push(std::move(outcome), links);
  const bool enough = bytes_ >= worth_recording && !urgent_;
  lock.unlock();
  if (enough) nudge();
  return true;
}

void Intake::nudge() {
  std::unique_lock lock(mutex_);
  const bool told = std::exchange(urgent_, true);
  lock.unlock();
  if (!told) nudged_.notify_one();
}

void Intake::take(std::vector<Outcome>& batch, Duration patience) {
  batch.clear();
  std::unique_lock lock(mutex_);
  if (patience > Duration::zero()) nudged_.wait_for(lock, patience, [this] { return urgent_; });
  urgent_ = false;
  batch.swap(queue_);
  if (std::exchange(bytes_, 0) >= most_queued) drained_.notify_all();
}

bool Intake::try_close() {
  const std::scoped_lock lock(mutex_);
  closed_ = closed_ || queue_.empty();
  return queue_.empty();
}

void Intake::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  drained_.notify_all();
}

}  // namespace forager
