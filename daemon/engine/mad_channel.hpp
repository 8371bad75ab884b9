#pragma once

#include <functional>
#include <optional>

#include "daemon/discovery/request_queue.hpp"
#include "daemon/discovery/sweep.hpp"
#include "daemon/mad/query.hpp"
#include "daemon/transport/event_loop.hpp"

namespace ibatlas {

// Asks the fabric questions through the engine's one window. Used only from the fabric thread.
class MadChannel {
 public:
  virtual ~MadChannel() = default;
  virtual EventLoop& loop() = 0;
  // `done` is called exactly once, and never from within this call. The queue has no limit of its
  // own, so callers keep a bounded number of queries pending.
  virtual void ask(Query query, Priority priority, std::function<void(const Reply&)> done) = 0;
  // As of the last sweep that reached the local port.
  virtual std::optional<LocalAddress> local_address() const = 0;
};

}  // namespace ibatlas
