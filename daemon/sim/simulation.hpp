#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/sim/churn.hpp"
#include "daemon/sim/wire.hpp"

namespace ibatlas::sim {

// A fabric that stands as a snapshot describes it. What is unknown there is silent here.
Result<Fabric> fabric_like(const Snapshot& snapshot);

// What --simulate runs the engine against. Once loaded, it is used only from the fabric thread.
class Simulation {
 public:
  // "demo", "churn", "fattree:RADIXxPODS", or the path of a dump.
  static Result<std::unique_ptr<Simulation>> load(const std::string& what);
  Simulation(Fabric fabric, std::string_view what);

  Result<std::unique_ptr<Transport>> open(EventLoop& loop, TransportEvents events);
  // Sets the demo's incidents going.
  void start(EventLoop& loop);
  void before_sweep();

 private:
  Fabric fabric_;
  bool is_demo_;
  uint64_t step_ = 0;
  std::optional<Churn> churn_;
  std::optional<Wire> wire_;
};

}  // namespace ibatlas::sim
