// A crawl on one machine: one Run, on the folder's crawl.db.

#include "crawler/engine/driver.hpp"
#include "crawler/engine/every.hpp"
#include "storage/crawl/sqlite_backend.hpp"

namespace forager {
namespace {

class SoloDriver final : public Driver {
 public:
  explicit SoloDriver(const Settings& given)
      : Driver(given),
        backend_(open_sqlite_backend(settings().data_dir, seen_options())),
        run_(settings(), *backend_, cookies(), {.began = wall_now()}),
        attachment_(*this, run_) {
    publish(run_.recorder().stats(), false);
  }

  bool add_seeds(const std::vector<Seed>& seeds) override {
    LinkCollector links(run_.store().keyer());
    collect_seeds(seeds, links);
    const bool taken = run_.intake().submit({.source = {.user_given = true}}, links.links());
    run_.intake().nudge();
    return taken;
  }

 private:
  // Nothing is committed for time's sake, so a command that fails on its second file keeps none of the first.
  void await_start() override {
    closing_on_failure([this] {
      run_.record(Run::period);
      if (run_.recorder().holds_much()) run_.recorder().commit();
    });
  }

  Ending crawl() override {
    std::optional<Ending> interrupted;
    closing_on_failure([&] {
      // Seeds come before the first fetch, so that no link is judged against half a scope.
      run_.record(Duration::zero());
      run_.start_workers();
      while (!(interrupted = interruption()) && turn()) {
      }
      wind_down(run_, true);
      run_.recorder().commit();
    });
    publish(run_.recorder().stats(), false);
    return interrupted.value_or(natural_ending());
  }

  // False once there is nothing left to do.
  bool turn() {
    Recorder& recorder = run_.recorder();
    const bool more = recorder.tend();
    const bool idle = recorder.exhausted();
    if (idle) recorder.finish_revisit();
    if (idle && !settings().crawl.watch && run_.intake().try_close()) return false;
    run_.record(more ? Duration::zero() : Run::period);
    recorder.commit_if_due();
    if (publication_.due()) publish(recorder.stats(), idle);
    return true;
  }

  // With nobody to drain the intake, those who add to it must not wait, and no request may go on.
  template <typename Work>
  void closing_on_failure(Work work) {
    try {
      work();
    } catch (...) {
      run_.stop_workers();
      throw;
    }
  }

  std::unique_ptr<Backend> backend_;
  Run run_;
  Attachment attachment_;
  Every publication_{Run::period};
};

}  // namespace

std::unique_ptr<Driver> make_solo_driver(const Settings& settings) {
  return std::make_unique<SoloDriver>(settings);
}

}  // namespace forager
