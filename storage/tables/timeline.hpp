#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "storage/records.hpp"
#include "storage/sqlite/connection.hpp"
#include "topology/diff/diff.hpp"

// Steps that touch several tables. The caller holds the transaction.
namespace ibatlas {

// A snapshot that is in the database, or is about to be.
struct StoredSnapshot {
  SnapshotInfo info;
  AtlasPtr atlas;
};

// The diff of two snapshots of a history, where an imported one may spell things differently.
Diff diff_stored(const StoredSnapshot& from, const StoredSnapshot& to);

// Differs when the same nodes would get other names.
uint32_t naming_checksum(const Naming& naming);

// Stores `next`, whose snapshot has its id and time, directly after `previous`, whose atlas is null
// if there is none. For a snapshot in front of existing history, `horizon` is where that begins.
SnapshotInfo append_snapshot(Connection& connection, const StoredSnapshot& previous,
                             const Snapshot& next, SnapshotSource source,
                             std::optional<Time> horizon = {});

// Stores what diff_stored gives for these neighbours as the events of `to`, and gives it back with
// `previous_peer` filled in.
std::vector<Change> append_events(Connection& connection, const StoredSnapshot& from,
                                  StoredSnapshot& to, std::vector<Change> changes);

// Deletes a snapshot that is not the newest, and all that only it needed. Counts the rows.
size_t delete_snapshot(Connection& connection, SnapshotId id);

}  // namespace ibatlas
