#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "storage/sqlite/connection.hpp"
#include "topology/findings/finding.hpp"
#include "topology/findings/notebook.hpp"

// The tables `findings` and `memory`. Mutes are settings, and are not stored.
namespace ibatlas {

// Those in force at `time`, sorted.
std::vector<Finding> read_findings(Connection& connection, Time time);

// The rows of `findings` that have not ended.
class OpenFindings {
 public:
  OpenFindings() = default;
  explicit OpenFindings(Connection& connection);

  // Ends and adds rows at `time`, so that exactly `findings` are open. False if they already were.
  bool update(Connection& connection, const std::vector<Finding>& findings, Time time);

 private:
  struct Row {
    int64_t id = 0;
    Finding finding;
  };
  std::multimap<std::string, Row> rows_;  // By finding_key().
};

// When a finding last began or ended.
std::optional<Time> newest_finding_time(Connection& connection);
// Deletes those that lie wholly within that time.
void delete_findings(Connection& connection, Time from, Time to);

std::map<std::string, std::string> read_memory(Connection& connection);
void write_memory(Connection& connection, const std::vector<MemoryEdit>& edits);

}  // namespace ibatlas
