#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "daemon/engine/mad_channel.hpp"
#include "topology/model/result.hpp"

namespace ibatlas {

struct FabricOptions {
  PortChoice port;
  std::optional<unsigned> window;   // -o: the most MADs outstanding.
  std::optional<Duration> timeout;  // -t: for each try.
  std::optional<uint64_t> m_key;    // -y
  // One key; or OpenSM's guid2mkey, with its `neighbors` beside it; or the folder of those two.
  std::optional<std::filesystem::path> m_key_file;
  std::optional<std::string> simulate;  // See Simulation::load.
};

constexpr unsigned kMaxWindow = 512;
constexpr Duration kMaxTimeout = std::chrono::minutes(1);

struct WatchOptions {
  // Unless set: 60 s, or 20 times the last sweep's duration if that is longer.
  std::optional<Duration> interval;
  bool follow_manager = true;  // Sweep early when the master SM's activity shows a change.
};

enum class SweepCause : uint8_t { start, interval, request, hint, retry };

struct SweepReport {
  uint64_t number = 0;  // Counts from 1, failures included.
  SweepCause cause = SweepCause::start;
  Result<Sweep> sweep;
};

struct FabricStatus {
  std::optional<LocalPort> local_port;  // Empty while none is open.
  Traffic traffic;                      // Since the start.
  bool sweeping = false;
  SweepProgress progress;  // Of the running sweep, else of the last.
  Duration interval{};     // The one in force.
  bool following_manager = false;
  // When the fabric thread last ran its regular tick. It stops only if that thread hangs.
  std::chrono::steady_clock::time_point heartbeat;
};

// The fabric thread, with the engine on it and a real or simulated port beneath. Every method may
// be called from any other thread.
class FabricAccess {
 public:
  // Checks the options and loads the keys and the simulated fabric. The port is opened by the first
  // sweep, and again by the next one whenever it was lost.
  static Result<std::unique_ptr<FabricAccess>> create(const FabricOptions& options);
  virtual ~FabricAccess() = default;

  // One sweep, waited for. `progress` is called on the calling thread a few times a second; return
  // false from it to give up.
  virtual Result<Sweep> scan(const std::function<bool(const SweepProgress&)>& progress) = 0;

  // Sweeps now and from now on, retrying failures. `on_sweep` runs on the fabric thread and must
  // not block. No further sweep starts until its `release` is called, from any thread, so that
  // reports never pile up behind a slow disk.
  using OnSweep = std::function<void(SweepReport report, std::function<void()> release)>;
  virtual void watch(const WatchOptions& options, OnSweep on_sweep) = 0;
  // Gives the number of a sweep that starts after this call. Requests share a sweep when they can,
  // and are paced so that no stream of them can flood the fabric.
  virtual uint64_t request_sweep() = 0;

  // What became of a sweep through that local port; call one of them before its `release`. A port
  // that is kept is the only one opened from then on, for as long as it exists. One that leads to
  // another fabric is closed unless it is the kept one, so that the next sweep chooses afresh.
  virtual void keep_port(Guid port) = 0;
  virtual void leave_port(Guid port) = 0;

  virtual FabricStatus status() const = 0;
  // For other readers of the fabric. Use it through channel().loop().post().
  virtual MadChannel& channel() = 0;

  // Stops sending, answers every pending query with Outcome::unsent, closes the port and joins the
  // threads, within a second. No callback runs afterwards. The destructor does this too.
  virtual void stop() = 0;
};

}  // namespace ibatlas
