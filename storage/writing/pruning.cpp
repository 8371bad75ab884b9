#include "storage/writing/pruning.hpp"

#include <optional>

#include "storage/tables/timeline.hpp"

namespace ibatlas {
namespace {

// A step ends at either limit. One snapshot always goes whole, however many rows that takes.
constexpr size_t kSnapshotsPerStep = 64;
constexpr size_t kRowsPerStep = 4000;

uint64_t free_pages(Connection& connection) {
  return *connection.value<uint64_t>("PRAGMA freelist_count");
}

bool exceeds(Connection& connection, std::optional<uint64_t> max_bytes) {
  if (!max_bytes) return false;
  const uint64_t used = *connection.value<uint64_t>("PRAGMA page_count") - free_pages(connection);
  return used * *connection.value<uint64_t>("PRAGMA page_size") > *max_bytes;
}

// The oldest that was out of force by `cutoff` and is not spared.
std::optional<SnapshotId> oldest_prunable(Connection& connection, Time cutoff, bool spare_imports) {
  return connection.value<SnapshotId>(
      "SELECT id FROM snapshots WHERE time < min(?1,"
      "  (SELECT time FROM snapshots ORDER BY time DESC LIMIT 1 OFFSET 1))"
      " AND until <= ?1 AND NOT (?2 AND source = ?3)"
      " AND id NOT IN (SELECT snapshot FROM baselines) ORDER BY time LIMIT 1",
      cutoff, spare_imports, SnapshotSource::import);
}

std::optional<SnapshotId> next_to_prune(Connection& connection, const Retention& retention,
                                        Time now) {
  if (retention.max_age) {
    if (const auto old = oldest_prunable(connection, now - *retention.max_age, true)) return old;
  }
  if (!exceeds(connection, retention.max_bytes)) return std::nullopt;
  return oldest_prunable(connection, Time::max(), false);
}

}  // namespace

PruningStep prune_step(Connection& connection, const Retention& retention, Time now) {
  PruningStep step;
  Transaction transaction(connection);
  for (size_t rows = 0; step.snapshots < kSnapshotsPerStep && rows < kRowsPerStep;) {
    const auto id = next_to_prune(connection, retention, now);
    if (!id) break;
    rows += delete_snapshot(connection, *id);
    ++step.snapshots;
  }
  const uint64_t spare_pages = free_pages(connection);
  if (spare_pages > 0) connection.run("PRAGMA incremental_vacuum(512)");
  step.finished = step.snapshots == 0 && free_pages(connection) == spare_pages;
  step.too_large = step.finished && exceeds(connection, retention.max_bytes);
  transaction.commit();
  return step;
}

void shrink_file(Connection& connection) { connection.run("PRAGMA wal_checkpoint(PASSIVE)"); }

}  // namespace ibatlas
