#include "storage/tables/finding_rows.hpp"

#include <algorithm>
#include <utility>

#include "topology/formats/json_values.hpp"

namespace ibatlas {
namespace {

Finding parse_stored_finding(std::string_view body) {
  try {
    return finding_from_json(Json::parse(body));
  } catch (const std::exception&) {
    throw_damaged("a stored finding cannot be read");
  }
}

bool worth_a_new_row(const Finding& stored, const Finding& now) {
  if (stored.severity != now.severity || stored.since != now.since) return true;
  // The figures in this kind's text differ with every poll of the counters.
  if (now.kind == FindingKind::link_errors) return false;
  return stored.text != now.text || stored.remedy != now.remedy || stored.places != now.places;
}

}  // namespace

std::vector<Finding> read_findings(Connection& connection, Time time) {
  SqlQuery row = connection.query(
      "SELECT body FROM findings WHERE ended IS NULL AND began <= ?1 UNION ALL"
      " SELECT body FROM findings WHERE ended > ?1 AND began <= ?1",
      time);
  std::vector<Finding> findings;
  while (row.next()) findings.push_back(parse_stored_finding(row.get<std::string_view>(0)));
  sort_findings(findings);
  return findings;
}

OpenFindings::OpenFindings(Connection& connection) {
  SqlQuery row = connection.query("SELECT id, body FROM findings WHERE ended IS NULL");
  while (row.next()) {
    const Finding finding = parse_stored_finding(row.get<std::string_view>(1));
    rows_.emplace(finding_key(finding), Row{row.get<int64_t>(0), finding});
  }
}

bool OpenFindings::update(Connection& connection, const std::vector<Finding>& findings, Time time) {
  std::multimap<std::string, Row> ended = std::exchange(rows_, {});
  bool added = false;
  for (const Finding& finding : findings) {
    std::string key = finding_key(finding);
    const auto [first, last] = ended.equal_range(key);
    const auto same = std::find_if(first, last, [&](const auto& entry) {
      return !worth_a_new_row(entry.second.finding, finding);
    });
    if (same != last) {
      rows_.insert(ended.extract(same));
      continue;
    }
    Row row{.finding = finding};
    row.finding.muted = false;
    connection.run("INSERT INTO findings (began, body) VALUES (?, ?)", time,
                   dump_json(finding_json(row.finding)));
    row.id = connection.last_id();
    rows_.emplace(std::move(key), std::move(row));
    added = true;
  }
  for (const auto& [key, row] : ended) {
    connection.run("UPDATE findings SET ended = ? WHERE id = ?", time, row.id);
  }
  return added || !ended.empty();
}

std::optional<Time> newest_finding_time(Connection& connection) {
  return std::max(connection.value<Time>("SELECT max(ended) FROM findings"),
                  connection.value<Time>("SELECT max(began) FROM findings WHERE ended IS NULL"));
}

void delete_findings(Connection& connection, Time from, Time to) {
  connection.run("DELETE FROM findings WHERE ended BETWEEN ?1 AND ?2 AND began >= ?1", from, to);
}

std::map<std::string, std::string> read_memory(Connection& connection) {
  std::map<std::string, std::string> entries;
  for (SqlQuery row = connection.query("SELECT key, value FROM memory"); row.next();) {
    entries.emplace(row.get<std::string>(0), row.get<std::string>(1));
  }
  return entries;
}

void write_memory(Connection& connection, const std::vector<MemoryEdit>& edits) {
  for (const MemoryEdit& edit : edits) {
    if (edit.value) {
      connection.run("REPLACE INTO memory VALUES (?, ?)", edit.key, *edit.value);
    } else {
      connection.run("DELETE FROM memory WHERE key = ?", edit.key);
    }
  }
}

}  // namespace ibatlas
