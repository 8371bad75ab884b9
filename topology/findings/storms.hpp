#pragma once

#include <vector>

#include "topology/findings/finding.hpp"

namespace ibatlas {

// Many hosts that lack the same thing have one fault between them. This replaces their findings
// with one that names them as a hostlist, and has a place for each.
void fold_storms(std::vector<Finding>& findings);

// True for such a finding.
bool is_storm(const Finding& finding);

}  // namespace ibatlas
