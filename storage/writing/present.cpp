#include "storage/writing/present.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "storage/tables/coverage_rows.hpp"
#include "storage/tables/facts.hpp"
#include "storage/tables/plan_rows.hpp"
#include "storage/tables/snapshot_rows.hpp"
#include "topology/findings/findings.hpp"

namespace ibatlas {
namespace {

void show_findings(Published& shown, std::vector<Finding> findings, Time now) {
  apply_mutes(findings, shown.mutes, now);
  if (shown.findings && *shown.findings == findings) return;
  shown.findings = std::make_shared<const std::vector<Finding>>(std::move(findings));
}

std::vector<StoredPlan> load_plans(Connection& connection) {
  std::vector<StoredPlan> plans;
  for (const std::string& name : read_plan_names(connection)) {
    PlanRow row = read_plan_row(connection, name).value();
    const size_t bytes = row.content.size();
    auto plan = read_plan(std::move(row.content), name);
    if (!plan) {
      spdlog::warn("a stored plan is left out of the cabling check: {}", plan.error().message);
      continue;
    }
    plans.push_back({std::make_shared<const Plan>(std::move(*plan)), row.stored, bytes});
  }
  return plans;
}

}  // namespace

void Present::review(Time now) {
  if (!shown.atlas) return;
  std::vector<Finding> others;
  for (const auto& [source, findings] : other_findings) {
    others.insert(others.end(), findings.begin(), findings.end());
  }
  show_findings(shown, memory.review(*shown.atlas, now, std::move(others)), now);
  reviewed = now;
}

void Present::remute(Time now) { show_findings(shown, *shown.findings, now); }

void Present::check_plans() {
  std::vector<PlanPtr> plans;
  plans.reserve(shown.plans.size());
  for (const StoredPlan& stored : shown.plans) plans.push_back(stored.plan);
  shown.cabling = std::make_shared<const CablingReport>(
      shown.atlas && !plans.empty() ? check_cabling(*shown.atlas, plans) : CablingReport{});
}

std::optional<Time> Present::next_review(Time last) const {
  std::optional<Time> next = memory.next_review();
  for (const Mute& mute : shown.mutes) {
    if (mute.until >= last) next = std::min(next.value_or(Time::max()), *mute.until);
  }
  return next;
}

void Present::save(Connection& connection) {
  write_memory(connection, memory.take_edits());
  if (!reviewed) return;
  const Time time = std::max({*std::exchange(reviewed, std::nullopt), newest, newest_finding});
  if (saved_findings.update(connection, *shown.findings, time)) newest_finding = time;
}

Present load_present(Connection& connection, NamingPtr naming, std::vector<Mute> mutes, Time now) {
  const Transaction transaction(connection);
  Present present{.memory = FabricMemory(read_memory(connection)),
                  .saved_findings = OpenFindings(connection)};
  Published& shown = present.shown;
  shown.naming = naming ? std::move(naming) : std::make_shared<const Naming>();
  shown.remembered = present.memory.names();
  shown.mutes = std::move(mutes);
  shown.plans = load_plans(connection);
  shown.holds_simulation = kSimulated.read(connection).has_value();
  std::vector<Finding> findings;
  if (const auto latest = newest_snapshot(connection)) {
    shown.snapshot = *latest;
    shown.snapshot.baselines.clear();
    shown.atlas =
        make_atlas(std::make_shared<const Snapshot>(read_snapshot(connection, *latest, nullptr)),
                   shown.naming, shown.remembered);
    shown.atlas->warm();
    shown.confirmed = coverage_end(connection);
    present.newest = std::max(latest->time, shown.confirmed.value_or(Time{}));
    present.newest_finding = newest_finding_time(connection).value_or(Time{});
    findings = latest->source == SnapshotSource::import ? findings_of(*shown.atlas)
                                                        : read_findings(connection, Time::max());
  }
  show_findings(shown, std::move(findings), now);
  present.check_plans();
  return present;
}

}  // namespace ibatlas
