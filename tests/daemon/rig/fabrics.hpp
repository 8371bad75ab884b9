#pragma once

#include <random>
#include <string>
#include <vector>

#include "daemon/sim/fabric.hpp"

namespace ibatlas::test {

// "node-a mlx5_0" (two ports; we look from its first) and "node-b mlx5_0", on ports 1 and 2 of the
// 8-port "leaf-1".
FabricDraft base_fabric();

// A connected fabric of no particular shape, with parallel and loopback cables, routers, adapters
// with several ports, LMC, and every rate.
FabricDraft random_fabric(std::mt19937_64& random);

// A fabric as sorted lines, one for each node and for each end of a present link, so that a failed
// comparison shows what differs.
std::vector<std::string> lines_of(const Snapshot& snapshot);
// The same for what an SMP from the local port could reach, were nothing silent.
std::vector<std::string> true_lines(const sim::Fabric& fabric);
Snapshot reachable_truth(const sim::Fabric& fabric);

}  // namespace ibatlas::test
