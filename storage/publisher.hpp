#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "storage/published.hpp"
#include "storage/records.hpp"

namespace ibatlas {

// Where the writer leaves the present for readers. Any thread may call any method.
class Publisher {
 public:
  PublishedPtr published() const;
  // Tells the listeners if it holds a new snapshot.
  void publish(Published next);

  StorageStatus status() const;
  void set_status(StorageStatus status);

  // See History::subscribe. The result may outlive this object.
  std::shared_ptr<void> subscribe(std::function<void()> listener);

 private:
  struct Listeners {
    std::mutex mutex;
    std::list<std::function<void()>> functions;
  };

  mutable std::mutex mutex_;
  PublishedPtr published_;
  StorageStatus status_;
  std::shared_ptr<Listeners> listeners_ = std::make_shared<Listeners>();
};

}  // namespace ibatlas
