#include "topology/findings/findings.hpp"

#include "topology/findings/checks/checks.hpp"
#include "topology/findings/storms.hpp"

namespace ibatlas {

void check_everything(const Atlas& atlas, Findings& findings) {
  for (const auto check :
       {check_answers, check_managers, check_guids, check_lids, check_rates, check_loopbacks,
        check_uplinks, check_adapter_counts, check_rails, check_descriptions}) {
    check(atlas, findings);
  }
}

std::vector<Finding> findings_of(const Atlas& atlas) {
  std::vector<Finding> findings;
  check_everything(atlas, findings);
  fold_storms(findings);
  sort_findings(findings);
  return findings;
}

}  // namespace ibatlas
