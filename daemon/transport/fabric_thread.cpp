#include "daemon/transport/fabric_thread.hpp"

#include <cstdlib>
#include <thread>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

namespace ibatlas {

struct FabricThread::State {
  boost::asio::io_context context{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{
      context.get_executor()};
  std::thread thread;
};

FabricThread::FabricThread() : state_(std::make_unique<State>()) {
  state_->thread = std::thread([this] {
    try {
      state_->context.run();
    } catch (const std::exception& error) {
      // The engine's state cannot be trusted now. History is safe, and a restart is clean.
      spdlog::critical("the fabric thread failed: {}", error.what());
      std::abort();
    }
  });
}

FabricThread::~FabricThread() { stop(); }

Instant FabricThread::now() const {
  return std::chrono::time_point_cast<Micros>(std::chrono::steady_clock::now());
}

void FabricThread::post(std::function<void()> task) {
  boost::asio::post(state_->context, std::move(task));
}

void FabricThread::at(Instant time, std::function<void()> task) {
  if (time <= now()) return post(std::move(task));
  auto timer = std::make_shared<boost::asio::steady_timer>(state_->context, time);
  timer->async_wait([timer, due = std::move(task)](const boost::system::error_code& error) {
    if (!error) due();
  });
}

void FabricThread::stop() {
  state_->context.stop();
  if (state_->thread.joinable()) state_->thread.join();
}

}  // namespace ibatlas
