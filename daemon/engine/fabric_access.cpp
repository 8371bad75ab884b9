#include "daemon/engine/fabric_access.hpp"

#include <atomic>
#include <future>
#include <mutex>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "daemon/engine/sweeper.hpp"
#include "daemon/sim/simulation.hpp"
#include "daemon/transport/fabric_thread.hpp"
#include "daemon/transport/umad_transport.hpp"

namespace ibatlas {
namespace {

constexpr Micros kStatusTick = std::chrono::milliseconds(200);

WindowSettings window_settings(const FabricOptions& options) {
  const WindowSettings defaults;
  return {options.window.value_or(defaults.ceiling), options.timeout.value_or(defaults.timeout)};
}

class ThreadedAccess final : public FabricAccess {
 public:
  ThreadedAccess(FabricOptions options, MKeys keys, std::unique_ptr<sim::Simulation> simulation)
      : options_(std::move(options)),
        simulation_(std::move(simulation)),
        engine_(
            *thread_, [this](TransportEvents events) { return open(std::move(events)); },
            window_settings(options_)) {
    engine_.set_keys(std::move(keys));
    status_.heartbeat = std::chrono::steady_clock::now();
    thread_->post([this] { tick(); });
  }
  ~ThreadedAccess() override { stop(); }

  Result<Sweep> scan(const std::function<bool(const SweepProgress&)>& progress) override {
    const auto outcome = std::make_shared<std::promise<Result<Sweep>>>();
    auto future = outcome->get_future();
    thread_->post([this, outcome] {
      engine_.sweep(true, [outcome](Result<Sweep> sweep) { outcome->set_value(std::move(sweep)); });
    });
    while (future.wait_for(kStatusTick) != std::future_status::ready) {
      if (progress && !progress(status().progress)) {
        stop();
        return fail(ErrorKind::unavailable, "the scan was interrupted");
      }
    }
    return future.get();
  }

  void watch(const WatchOptions& options, OnSweep on_sweep) override {
    const auto begin = [this] {
      reload_keys();
      if (simulation_) simulation_->before_sweep();
      thread_->post([this] { publish_status(); });
      return ++sweeps_started_;
    };
    const auto report = [this, deliver = std::move(on_sweep)](SweepReport sweep_report) {
      if (stopping_) return;
      publish_status();
      // The loop is shared, so that a release that comes after we are gone is merely dropped.
      deliver(std::move(sweep_report), [this, loop = thread_] {
        // Twice, so that a port that was just left is closed before the next sweep opens one.
        loop->post([this] { thread_->post([this] { sweeper_->release(); }); });
      });
    };
    thread_->post([this, options, hooks = Sweeper::Hooks{begin, report}] {
      if (simulation_) simulation_->start(*thread_);
      sweeper_.emplace(engine_, options, hooks);
    });
  }

  uint64_t request_sweep() override {
    const uint64_t number = sweeps_started_ + 1;
    thread_->post([this, number] {
      if (sweeper_) sweeper_->request(number);
    });
    return number;
  }

  void keep_port(Guid port) override {
    thread_->post([this, port] { options_.port.preferred = port; });
  }

  void leave_port(Guid port) override {
    thread_->post([this, port] {
      if (simulation_ || options_.port.preferred == port) return;
      std::erase(options_.port.astray, port);
      options_.port.astray.push_back(port);
      engine_.close({ErrorKind::unavailable, "the local port leads to another fabric"});
    });
  }

  FabricStatus status() const override {
    const std::lock_guard lock(status_mutex_);
    return status_;
  }

  MadChannel& channel() override { return engine_; }

  void stop() override {
    std::call_once(stop_once_, [this] {
      stopping_ = true;
      std::promise<void> closed;
      thread_->post([&] {
        engine_.stop();
        thread_->post([&] { closed.set_value(); });  // After the answers that stopping has posted.
      });
      closed.get_future().wait();
      thread_->stop();
    });
  }

 private:
  Result<std::unique_ptr<Transport>> open(TransportEvents events) {
    if (simulation_) return simulation_->open(*thread_, std::move(events));
    return open_umad_transport(system_umad_library(), *thread_, options_.port, events);
  }

  // OpenSM adds to its files as nodes join.
  void reload_keys() {
    if (!options_.m_key_file) return;
    auto keys = MKeys::load(*options_.m_key_file);
    if (keys) engine_.set_keys(std::move(*keys));
    if (!keys && keys_readable_) spdlog::warn("keeping the old M_Keys: {}", keys.error().message);
    keys_readable_ = keys.has_value();
  }

  void tick() {
    publish_status();
    thread_->after(kStatusTick, [this] { tick(); });
  }

  void publish_status() {
    const std::lock_guard lock(status_mutex_);
    status_ = {.local_port = engine_.local_port(),
               .traffic = engine_.traffic(),
               .sweeping = engine_.sweeping(),
               .progress = engine_.progress(),
               .interval = sweeper_ ? sweeper_->interval() : Duration{},
               .following_manager = sweeper_ && sweeper_->following_manager(),
               .heartbeat = std::chrono::steady_clock::now()};
  }

  FabricOptions options_;
  std::shared_ptr<FabricThread> thread_ = std::make_shared<FabricThread>();
  std::unique_ptr<sim::Simulation> simulation_;
  Engine engine_;
  std::optional<Sweeper> sweeper_;
  bool keys_readable_ = true;

  std::atomic<uint64_t> sweeps_started_ = 0;
  std::atomic<bool> stopping_ = false;
  std::once_flag stop_once_;
  mutable std::mutex status_mutex_;
  FabricStatus status_;
};

}  // namespace

Result<std::unique_ptr<FabricAccess>> FabricAccess::create(const FabricOptions& options) {
  if (options.window && (*options.window < 1 || *options.window > kMaxWindow)) {
    return fail(fmt::format("-o must be from 1 to {}", kMaxWindow));
  }
  if (options.timeout && (*options.timeout < Duration(1) || *options.timeout > kMaxTimeout)) {
    return fail(fmt::format("-t must be from 1 to {} milliseconds", kMaxTimeout.count()));
  }
  if (options.m_key && options.m_key_file) return fail("give either -y or --m-key-file, not both");
  auto keys =
      options.m_key_file ? MKeys::load(*options.m_key_file) : MKeys(options.m_key.value_or(0));
  if (!keys) return fail(keys.error().kind, keys.error().message, "m_key_file");
  std::unique_ptr<sim::Simulation> simulation;
  if (options.simulate) {
    auto loaded = sim::Simulation::load(*options.simulate);
    if (!loaded) return fail(loaded.error().kind, loaded.error().message, "simulate");
    simulation = std::move(*loaded);
  }
  return std::make_unique<ThreadedAccess>(options, std::move(*keys), std::move(simulation));
}

}  // namespace ibatlas
