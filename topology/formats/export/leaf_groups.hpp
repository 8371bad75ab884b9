#pragma once

#include <string>
#include <vector>

#include "topology/formats/export/export.hpp"

namespace ibatlas {

// Hosts that hang on the same switches: one leaf, or one leaf for each rail.
struct LeafGroup {
  // The switches that no other group has, or else all of them; in natural order of name.
  // One may be missing from the snapshot, if only hosts seen earlier hang on it.
  std::vector<Guid> leaves;
  std::vector<std::string> hosts;
};

// Every host that has a selected adapter on a switch, in exactly one group.
Result<std::vector<LeafGroup>> group_hosts_by_leaf(const Atlas& atlas,
                                                   const ExportOptions& options);

}  // namespace ibatlas
