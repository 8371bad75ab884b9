#include "storage/writing/advance.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "storage/tables/coverage_rows.hpp"
#include "storage/tables/facts.hpp"
#include "storage/tables/snapshot_rows.hpp"
#include "storage/tables/timeline.hpp"
#include "topology/formats/dump/align.hpp"
#include "topology/model/carry_forward.hpp"

namespace ibatlas {
namespace {

// Makes `next` the latest snapshot. Unless `compare`, it has no events, like the very first.
std::vector<Change> advance_to(Connection& connection, Present& present, Snapshot next,
                               SnapshotSource source, bool compare, Time now) {
  Published& shown = present.shown;
  const StoredSnapshot previous{shown.snapshot, shown.atlas};
  next.id = next_snapshot_id(connection);
  next.time =
      previous.atlas ? std::max({now, present.newest + Duration(1), present.newest_finding}) : now;
  present.newest = *next.time;
  if (compare) present.memory.remember_names(previous.atlas->snapshot(), next, now);
  shown.remembered = present.memory.names();

  StoredSnapshot stored{append_snapshot(connection, previous, next, source)};
  stored.atlas =
      make_atlas(std::make_shared<const Snapshot>(std::move(next)), shown.naming, shown.remembered);
  std::vector<Change> changes;
  if (compare) {
    changes = append_events(connection, previous, stored, diff_stored(previous, stored).changes);
    present.memory.observe(*stored.atlas, changes, now);
  }
  stored.atlas->warm();
  shown.snapshot = stored.info;
  shown.atlas = stored.atlas;
  present.check_plans();
  return changes;
}

void note_sweep(Connection& connection, Present& present, const Observation& observation,
                Time now) {
  present.newest = std::max(now, present.newest);
  present.shown.confirmed = now;
  if (present.coverage) {
    extend_coverage(connection, *present.coverage, present.newest);
  } else {
    present.coverage = begin_coverage(connection, present.newest, SnapshotSource::sweep);
  }
  if (observation.local_port_guid) kLocalPortGuid.write(connection, *observation.local_port_guid);
  if (observation.simulated && !std::exchange(present.shown.holds_simulation, true)) {
    kSimulated.write(connection, 1);
  }
}

// What a sweep is held against: the latest snapshot, in the sweep's terms if it came from a dump.
SnapshotPtr basis_for(const Published& shown, const Snapshot& observed) {
  if (!shown.atlas) return std::make_shared<const Snapshot>();
  if (shown.snapshot.source == SnapshotSource::import) {
    auto aligned = align_with(shown.atlas->snapshot(), observed, shown.naming->name_map);
    if (aligned) return std::make_shared<const Snapshot>(std::move(*aligned));
  }
  return shown.atlas->shared_snapshot();
}

}  // namespace

Result<SweepOutcome> apply_sweep(Connection& connection, Present& present, Observation observation,
                                 bool accept_new_fabric) {
  const Time now = *observation.observed.time;
  const AtlasPtr latest = present.shown.atlas;
  SnapshotPtr basis = basis_for(present.shown, observation.observed);
  SweepOutcome outcome{.new_fabric = latest && !is_same_fabric(*basis, observation.observed)};
  if (outcome.new_fabric && !accept_new_fabric) {
    return fail(ErrorKind::conflict,
                "this sweep is of another fabric than the one in the database, and was not stored; "
                "choose the right port with -C and -P, use another --db, or start with "
                "--accept-new-fabric if the fabric really was replaced");
  }
  if (outcome.new_fabric) {
    basis = std::make_shared<const Snapshot>();
    present.memory = FabricMemory();
    connection.run("DELETE FROM memory");
  }
  Snapshot next = carry_forward(*basis, std::move(observation.observed));
  outcome.changed = !latest || !same_fabric_state(latest->snapshot(), next);
  if (outcome.changed) {
    outcome.changes = advance_to(connection, present, std::move(next), SnapshotSource::sweep,
                                 latest && !outcome.new_fabric, now);
    present.review(now);
  }
  note_sweep(connection, present, observation, now);
  return outcome;
}

Result<Accepted> apply_accept(Connection& connection, Present& present,
                              const std::vector<Guid>& nodes, std::optional<uint8_t> port,
                              Time now) {
  const AtlasPtr latest = present.shown.atlas;
  if (!latest) return fail(no_snapshot_yet());
  for (const Guid guid : nodes) {
    const Node* node = latest->snapshot().node(guid);
    if (node && port && nodes.size() == 1 && !node->port(*port)) {
      return fail(ErrorKind::not_found,
                  fmt::format("{} has no port {}", latest->name(guid), *port));
    }
  }
  Snapshot next = latest->snapshot();
  for (const Guid guid : nodes) {
    const Node* node = next.node(guid);
    if (node && !is_fully_known(*node)) next = forget_unknown(next, guid, port);
  }
  const SnapshotInfo before = present.shown.snapshot;
  if (!same_fabric_state(latest->snapshot(), next)) {
    advance_to(connection, present, std::move(next), SnapshotSource::accept, true, now);
  }
  const SnapshotInfo& after = present.shown.snapshot;
  Accepted accepted{.snapshot = after.id,
                    .forgotten_nodes = before.nodes - after.nodes,
                    .forgotten_links = before.links - after.links};
  for (const Guid guid : nodes) {
    // The old snapshot still knows the far ends, and the new one what is now missing.
    accepted.links += present.memory.accept(*latest, guid, port, now);
    if (after.id != before.id) present.memory.accept(*present.shown.atlas, guid, port, now);
  }
  present.review(now);
  return accepted;
}

}  // namespace ibatlas
