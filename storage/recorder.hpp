#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage/history.hpp"

namespace ibatlas {

// Baselines and the two newest snapshots are always kept. Empty means no limit.
struct Retention {
  // A snapshot goes once it has been out of force for this long, unless it was imported.
  std::optional<Duration> max_age = std::chrono::days(365);
  // The oldest go, imported or not, while the file is larger.
  std::optional<uint64_t> max_bytes;
};

struct RecorderOptions {
  // Created if missing, with its folder. Empty for a temporary one that is removed at the end.
  std::optional<std::filesystem::path> database;
  bool read_only = false;          // --offline: the file must exist, and is never changed.
  bool accept_new_fabric = false;  // Holds for the first sweep that is stored.
  Retention retention;
  NamingPtr naming;
  std::vector<Mute> mutes;
  std::function<Time()> clock = wall_clock_now;  // Called from any thread.
};

// What a sweep saw.
struct Observation {
  Snapshot observed;  // Without a time, it is dated by the clock.
  std::optional<Guid> local_port_guid;
  bool simulated = false;
};

struct Recorded {
  SnapshotId snapshot = 0;  // The one in force afterwards.
  bool changed = false;     // Whether it is new.
  bool complete = true;
};

struct Accepted {
  SnapshotId snapshot = 0;  // The one in force afterwards.
  size_t links = 0;         // Whose present state is now taken as intended.
  size_t forgotten_nodes = 0;
  size_t forgotten_links = 0;
};

constexpr size_t kMaxBaselines = 1000;
constexpr size_t kMaxPlans = 64;
constexpr size_t kMaxWaitingWrites = 64;

// An open database and the one thread that writes it. That thread also reviews findings as time
// passes, prunes, and logs one line for each incident and for each failure to write.
//
// Any thread may call any method. Success means committed, synced and published. A write fails as
// unavailable if the disk fails or after stop(), as conflict if the database is read-only, and as
// busy if too many wait.
class Recorder {
 public:
  // Checks the file and loads the latest snapshot. A file that is in use, damaged, not ours or
  // from a newer version is refused and left as it is.
  static Result<std::unique_ptr<Recorder>> open(RecorderOptions options);
  virtual ~Recorder() = default;

  virtual History& history() = 0;

  // These return at once.

  // `done` runs once, on the writer thread unless the write is refused outright. A sweep of another
  // fabric fails as conflict, with a message that names --accept-new-fabric.
  using Done = std::function<void(Result<Recorded>)>;
  virtual void record(Observation observation, Done done) = 0;
  // A sweep failed, so the present stretch of coverage ends.
  virtual void record_gap() = 0;
  // Replaces the findings that `source` ("counters", "pcie") gave before.
  virtual void set_findings(std::string source, std::vector<Finding> findings) = 0;

  // These wait for the writer thread, so never call them from it.

  // Takes the present state of those nodes' ports (all, or that one) as intended, and forgets what
  // is unknown behind them.
  virtual Result<Accepted> accept(std::vector<Guid> nodes, std::optional<uint8_t> port) = 0;
  // Moves the name if it exists. The field of an error in the name is "name".
  virtual Result<Baseline> set_baseline(std::string name, SnapshotId snapshot) = 0;
  virtual Result<void> remove_baseline(std::string name) = 0;
  // `content` is whatever read_plan takes. Replaces a plan of that name.
  virtual Result<StoredPlan> set_plan(std::string name, std::string content) = 0;
  virtual Result<void> remove_plan(std::string name) = 0;
  // For a reload. The settings apply even if the database is read-only or its disk is full.
  virtual Result<void> configure(NamingPtr naming, std::vector<Mute> mutes) = 0;
  // Returns once all that was asked before is done, and pruning has caught up.
  virtual void flush() = 0;

  // Abandons the write in progress, fails those that wait, and joins the thread. Reads go on. The
  // destructor does this too.
  virtual void stop() = 0;
};

}  // namespace ibatlas
