#pragma once

#include <algorithm>
#include <map>

#include "daemon/transport/event_loop.hpp"

namespace ibatlas::test {

// An EventLoop whose clock jumps to the next task, so that hours pass at once. For one thread.
class VirtualLoop final : public EventLoop {
 public:
  Instant now() const override { return now_; }
  void post(std::function<void()> task) override { at(now_, std::move(task)); }
  void at(Instant time, std::function<void()> task) override {
    tasks_.emplace(std::max(time, now_), std::move(task));
  }

  // False if the tasks, or `limit` of virtual time, ran out first.
  bool run_until(const std::function<bool()>& done, Micros limit = std::chrono::hours(1)) {
    const Instant end = now_ + limit;
    while (!done()) {
      if (tasks_.empty() || tasks_.begin()->first > end) return false;
      auto next = tasks_.extract(tasks_.begin());
      now_ = next.key();
      next.mapped()();
    }
    return true;
  }

  void run_for(Micros duration) {
    const Instant end = now_ + duration;
    run_until([] { return false; }, duration);
    now_ = end;
  }

 private:
  Instant now_{std::chrono::hours(1)};
  std::multimap<Instant, std::function<void()>> tasks_;
};

}  // namespace ibatlas::test
