#include "storage/writing/ledger.hpp"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "storage/tables/plan_rows.hpp"
#include "storage/tables/snapshot_rows.hpp"
#include "storage/writing/advance.hpp"
#include "storage/writing/incident_log.hpp"
#include "storage/writing/pruning.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

void drop_plan(Present& present, const std::string& name) {
  std::erase_if(present.shown.plans,
                [&](const StoredPlan& stored) { return stored.plan->name == name; });
}

}  // namespace

Ledger::Ledger(Database& database, Publisher& publisher, const RecorderOptions& options)
    : database_(database),
      publisher_(publisher),
      clock_(options.clock),
      retention_(options.retention),
      accept_new_fabric_(options.accept_new_fabric),
      present_(load_present(database.main(), options.naming, options.mutes, clock_())),
      status_{.read_only = database.read_only()},
      last_review_(clock_()) {
  if (!database.read_only()) {
    database.start_writing();
    // The first write saves this, so that a start needs no room on the disk.
    present_.review(last_review_);
  }
  publish_status();
  publisher_.publish(present_.shown);
}

Result<void> Ledger::commit(const Write& write) {
  if (database_.read_only()) {
    return fail(ErrorKind::conflict, "the database is served read-only; start without --offline");
  }
  Present next = present_;
  try {
    Connection& connection = database_.main();
    Transaction transaction(connection);
    const int64_t rows_before = connection.rows_ever_changed();
    if (auto written = write(connection, next); !written) return written;
    next.save(connection);
    transaction.commit();
    if (connection.rows_ever_changed() != rows_before) note_success();
  } catch (const DatabaseError& error) {
    return fail(note_failure(error));
  }
  present_ = std::move(next);
  publish_status();
  publisher_.publish(present_.shown);
  return {};
}

Result<Recorded> Ledger::record(Observation observation) {
  if (!observation.observed.time) observation.observed.time = clock_();
  SweepOutcome outcome;
  const auto earlier = present_.shown.findings;
  const auto committed = commit([&](Connection& connection, Present& present) {
    return apply_sweep(connection, present, std::move(observation), accept_new_fabric_)
        .map([&](SweepOutcome&& applied) { outcome = std::move(applied); });
  });
  if (!committed) {
    record_gap();
    return fail(committed.error());
  }
  accept_new_fabric_ = false;
  const SnapshotInfo& latest = present_.shown.snapshot;
  log_sweep(outcome, latest);
  if (outcome.changes.empty()) log_new_findings(*earlier, *present_.shown.findings);
  return Recorded{latest.id, outcome.changed, latest.complete};
}

Result<Accepted> Ledger::accept(const std::vector<Guid>& nodes, std::optional<uint8_t> port) {
  Result<Accepted> accepted;
  const auto committed = commit([&](Connection& connection, Present& present) -> Result<void> {
    accepted = apply_accept(connection, present, nodes, port, clock_());
    if (!accepted) return fail(accepted.error());
    return {};
  });
  if (!committed) return fail(committed.error());
  if (accepted->forgotten_links > 0) {
    spdlog::info("snapshot {}: forgot {} and {} on request", accepted->snapshot,
                 counted(accepted->forgotten_nodes, "unknown node"),
                 counted(accepted->forgotten_links, "unknown link"));
  }
  return accepted;
}

Result<Baseline> Ledger::set_baseline(const std::string& name, SnapshotId snapshot) {
  Baseline baseline;
  const auto committed = commit([&](Connection& connection, Present&) -> Result<void> {
    if (!snapshot_with_id(connection, snapshot))
      return fail(missing_snapshot(connection, snapshot));
    write_baseline(connection, name, snapshot, clock_());
    if (count_baselines(connection) > kMaxBaselines) {
      return fail(ErrorKind::conflict,
                  fmt::format("there are {} baselines already; delete one first", kMaxBaselines));
    }
    baseline = *read_baseline(connection, name);
    return {};
  });
  if (!committed) return fail(committed.error());
  return baseline;
}

Result<void> Ledger::remove_baseline(const std::string& name) {
  return commit([&](Connection& connection, Present&) -> Result<void> {
    if (!delete_baseline(connection, name)) return fail(missing_baseline(name));
    return {};
  });
}

Result<StoredPlan> Ledger::set_plan(const PlanPtr& plan, std::string_view content) {
  const StoredPlan stored{plan, clock_(), content.size()};
  const auto committed = commit([&](Connection& connection, Present& present) -> Result<void> {
    drop_plan(present, plan->name);
    auto& plans = present.shown.plans;
    if (plans.size() >= kMaxPlans) {
      return fail(ErrorKind::conflict,
                  fmt::format("there are {} plans already; delete one first", kMaxPlans));
    }
    write_plan(connection, plan->name, content, stored.stored);
    const auto later = std::ranges::find_if(
        plans, [&](const StoredPlan& other) { return other.plan->name > plan->name; });
    plans.insert(later, stored);
    present.check_plans();
    return {};
  });
  if (!committed) return fail(committed.error());
  return stored;
}

Result<void> Ledger::remove_plan(const std::string& name) {
  return commit([&](Connection& connection, Present& present) -> Result<void> {
    if (!delete_plan(connection, name)) return fail(missing_plan(name));
    drop_plan(present, name);
    present.check_plans();
    return {};
  });
}

void Ledger::set_findings(const std::string& source, std::vector<Finding> findings) {
  std::vector<Finding>& known = present_.other_findings[source];
  if (known == findings) return;
  known = std::move(findings);
  review();
}

void Ledger::configure(NamingPtr naming, std::vector<Mute> mutes) {
  Published& shown = present_.shown;
  shown.naming = naming ? std::move(naming) : std::make_shared<const Naming>();
  shown.mutes = std::move(mutes);
  if (shown.atlas) {
    shown.atlas = make_atlas(shown.atlas->shared_snapshot(), shown.naming, shown.remembered);
    shown.atlas->warm();
  }
  present_.check_plans();
  review();
}

void Ledger::tick() {
  const auto due = present_.next_review(last_review_);
  if (due && *due <= clock_()) review();
}

void Ledger::review() {
  last_review_ = clock_();
  if (database_.read_only()) {
    present_.remute(last_review_);
  } else {
    const auto earlier = present_.shown.findings;
    present_.review(last_review_);
    log_new_findings(*earlier, *present_.shown.findings);
    // If this fails, the findings are shown all the same, and the next write saves them.
    if (commit([](Connection&, Present&) { return Result<void>(); })) return;
  }
  publisher_.publish(present_.shown);
}

bool Ledger::prune() {
  if (database_.read_only()) return false;
  try {
    const PruningStep step = prune_step(database_.main(), retention_, clock_());
    status_.pruned_snapshots += step.snapshots;
    if (step.too_large && !std::exchange(warned_of_size_, true)) {
      spdlog::warn(
          "the database is over its size limit with only baselines and the two newest "
          "snapshots left; raise the limit to keep a history");
    }
    const bool was_pruning = std::exchange(pruned_since_checkpoint_, !step.finished);
    if (step.finished && was_pruning) shrink_file(database_.main());
    if (!step.finished || was_pruning) publish_status();
    return !step.finished;
  } catch (const DatabaseError& error) {
    note_failure(error);
    return false;
  }
}

void Ledger::note_success() {
  if (status_.write_error) spdlog::info("the database can be written again");
  status_.write_error.reset();
  status_.disk_full = false;
}

Error Ledger::note_failure(const DatabaseError& error) {
  if (error.cause() == DatabaseError::Cause::cancelled) {
    return {ErrorKind::unavailable, error.what()};
  }
  const std::string message =
      fmt::format("cannot write the database {}: {}", database_.path().string(), error.what());
  if (status_.write_error != message) {
    spdlog::error("{}; history is still served, and the next sweep tries again", message);
  }
  status_.write_error = message;
  status_.disk_full = error.cause() == DatabaseError::Cause::disk_full;
  ++status_.write_failures;
  publisher_.set_status(status_);
  return {ErrorKind::unavailable, message};
}

void Ledger::publish_status() {
  // The commit stands whatever happens here, so a failure only leaves the old counts.
  try {
    status_.snapshots = count_snapshots(database_.main());
    if (const auto oldest = oldest_snapshot(database_.main())) status_.oldest = oldest->time;
  } catch (const DatabaseError& error) {
    spdlog::debug("cannot count snapshots: {}", error.what());
  }
  status_.bytes = size_on_disk(database_.path());
  publisher_.set_status(status_);
}

}  // namespace ibatlas
