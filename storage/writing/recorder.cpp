#include "storage/recorder.hpp"

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include <spdlog/spdlog.h>

#include "storage/reference.hpp"
#include "storage/writing/ledger.hpp"

namespace ibatlas {
namespace {

constexpr auto kTickInterval = std::chrono::seconds(1);
constexpr auto kPruneInterval = std::chrono::seconds(10);

class ThreadedRecorder final : public Recorder {
 public:
  ThreadedRecorder(std::unique_ptr<Database> database, const RecorderOptions& options)
      : database_(std::move(database)),
        ledger_(*database_, publisher_, options),
        history_(*database_, publisher_, options.clock),
        thread_([this] { run(); }) {}
  ~ThreadedRecorder() override { stop(); }

  History& history() override { return history_; }

  void record(Observation observation, Done done) override {
    const auto held = std::make_shared<Observation>(std::move(observation));
    submit<Recorded>([this, held] { return ledger_.record(std::move(*held)); }, std::move(done));
  }

  void record_gap() override {
    post({[this] { ledger_.record_gap(); }, [](const Error&) {}});
  }

  void set_findings(std::string source, std::vector<Finding> findings) override {
    const std::lock_guard lock(mutex_);
    waiting_findings_[std::move(source)] = std::move(findings);
    wake_.notify_one();
  }

  Result<Accepted> accept(std::vector<Guid> nodes, std::optional<uint8_t> port) override {
    return call<Accepted>([&] { return ledger_.accept(nodes, port); });
  }

  Result<Baseline> set_baseline(std::string name, SnapshotId snapshot) override {
    if (auto valid = check_baseline_name(name); !valid) return fail(valid.error());
    return call<Baseline>([&] { return ledger_.set_baseline(name, snapshot); });
  }

  Result<void> remove_baseline(std::string name) override {
    return call<void>([&] { return ledger_.remove_baseline(name); });
  }

  Result<StoredPlan> set_plan(std::string name, std::string content) override {
    if (auto valid = check_plan_name(name); !valid) return fail(valid.error());
    auto plan = read_plan(content, std::move(name));
    if (!plan) return fail(plan.error());
    const auto shared = std::make_shared<const Plan>(std::move(*plan));
    return call<StoredPlan>([&] { return ledger_.set_plan(shared, content); });
  }

  Result<void> remove_plan(std::string name) override {
    return call<void>([&] { return ledger_.remove_plan(name); });
  }

  Result<void> configure(NamingPtr naming, std::vector<Mute> mutes) override {
    return call<void>([&] {
      ledger_.configure(std::move(naming), std::move(mutes));
      return Result<void>();
    });
  }

  void flush() override {
    const auto step = [this]() -> Result<bool> {
      ledger_.tick();
      return ledger_.prune();
    };
    while (call<bool>(step).value_or(false)) {
    }
  }

  void stop() override {
    std::call_once(stopped_, [this] {
      {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
      }
      database_->main().cancel();
      wake_.notify_one();
      thread_.join();
      for (const Job& job : std::exchange(jobs_, {})) job.refuse(stopping_error());
    });
  }

 private:
  // Exactly one of the two is called.
  struct Job {
    std::function<void()> run;
    std::function<void(const Error&)> refuse;
  };

  static Error stopping_error() { return {ErrorKind::unavailable, "ibatlas is stopping"}; }

  void post(Job job) {
    std::unique_lock lock(mutex_);
    if (!stopping_ && jobs_.size() < kMaxWaitingWrites) {
      jobs_.push_back(std::move(job));
      wake_.notify_one();
      return;
    }
    const Error error =
        stopping_ ? stopping_error()
                  : Error{ErrorKind::busy, "too many writes wait for the database; try again"};
    lock.unlock();
    job.refuse(error);
  }

  template <typename T>
  void submit(std::function<Result<T>()> work, std::function<void(Result<T>)> done) {
    const auto guarded = [work = std::move(work)]() -> Result<T> {
      try {
        return work();
      } catch (const std::exception& error) {
        spdlog::error("a write to the database failed: {}", error.what());
        return fail(ErrorKind::unavailable, error.what());
      }
    };
    post({[guarded, done] { done(guarded()); }, [done](const Error& error) { done(fail(error)); }});
  }

  template <typename T>
  Result<T> call(std::function<Result<T>()> work) {
    const auto promise = std::make_shared<std::promise<Result<T>>>();
    auto result = promise->get_future();
    submit<T>(std::move(work), [promise](Result<T> done) { promise->set_value(std::move(done)); });
    return result.get();
  }

  void run() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      auto findings = std::exchange(waiting_findings_, {});
      Job job;
      if (!jobs_.empty()) {
        job = std::move(jobs_.front());
        jobs_.pop_front();
      }
      lock.unlock();
      const bool more_to_prune = take_turn(std::move(findings), std::move(job));
      lock.lock();
      if (more_to_prune) continue;
      wake_.wait_for(lock, kTickInterval,
                     [this] { return stopping_ || !jobs_.empty() || !waiting_findings_.empty(); });
    }
  }

  // At most one job and one step of pruning, so that neither can starve the other.
  bool take_turn(std::map<std::string, std::vector<Finding>> findings, Job job) {
    bool more_to_prune = false;
    guard([&] {
      for (auto& [source, list] : findings) ledger_.set_findings(source, std::move(list));
    });
    if (job.run) guard(std::exchange(job.run, nullptr));
    guard([&] {
      ledger_.tick();
      const auto now = std::chrono::steady_clock::now();
      if (now < next_prune_) return;
      more_to_prune = ledger_.prune();
      if (!more_to_prune) next_prune_ = now + kPruneInterval;
    });
    return more_to_prune;
  }

  static void guard(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      spdlog::error("the database's writer failed: {}", error.what());
    }
  }

  std::unique_ptr<Database> database_;
  Publisher publisher_;
  Ledger ledger_;
  History history_;
  std::chrono::steady_clock::time_point next_prune_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Job> jobs_;
  std::map<std::string, std::vector<Finding>> waiting_findings_;  // Only the newest of each source.
  bool stopping_ = false;
  std::once_flag stopped_;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<Recorder>> Recorder::open(RecorderOptions options) {
  if (options.read_only && !options.database) return fail("--offline needs a database; give --db");
  const auto mode = options.read_only ? Database::Mode::read : Database::Mode::write;
  auto database =
      options.database ? Database::open(*options.database, mode) : Database::temporary();
  if (!database) return fail(database.error());
  const std::filesystem::path path = (*database)->path();
  try {
    return std::make_unique<ThreadedRecorder>(std::move(*database), options);
  } catch (const DatabaseError& error) {
    return fail(unusable_database(path, error));
  }
}

}  // namespace ibatlas
