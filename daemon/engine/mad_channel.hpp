#pragma once

#include <functional>
#include <optional>

#include "daemon/discovery/sweep.hpp"
#include "daemon/mad/query.hpp"
#include "daemon/transport/event_loop.hpp"

namespace ibatlas {

// A request waits while any of a higher priority can be sent.
enum class Priority : uint8_t {
  sweep,
  request,     // Someone is waiting for the answer.
  background,  // Polling. It is not sent at all while a sweep runs.
};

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
