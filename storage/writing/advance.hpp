#pragma once

#include <optional>
#include <vector>

#include "storage/recorder.hpp"
#include "storage/writing/present.hpp"

// The two ways in which history gets a new snapshot while a daemon runs. Each changes `present` and
// the database together, within the caller's transaction.
namespace ibatlas {

struct SweepOutcome {
  bool changed = false;
  bool new_fabric = false;
  std::vector<Change> changes;
};

// `observed.time` must be set. Fails, having changed nothing, on a sweep of another fabric.
Result<SweepOutcome> apply_sweep(Connection& connection, Present& present, Observation observation,
                                 bool accept_new_fabric);

Result<Accepted> apply_accept(Connection& connection, Present& present,
                              const std::vector<Guid>& nodes, std::optional<uint8_t> port,
                              Time now);

}  // namespace ibatlas
