#include "storage/publisher.hpp"

#include <utility>

namespace ibatlas {

PublishedPtr Publisher::published() const {
  const std::lock_guard lock(mutex_);
  return published_;
}

void Publisher::publish(Published next) {
  const SnapshotId id = next.snapshot.id;
  // The old one may be the last hold on a whole fabric, so it is freed outside the lock.
  PublishedPtr other = std::make_shared<const Published>(std::move(next));
  {
    const std::lock_guard lock(mutex_);
    published_.swap(other);
  }
  if (other && other->snapshot.id == id) return;
  const std::lock_guard lock(listeners_->mutex);
  for (const auto& listener : listeners_->functions) listener();
}

StorageStatus Publisher::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Publisher::set_status(StorageStatus status) {
  const std::lock_guard lock(mutex_);
  status_ = std::move(status);
}

std::shared_ptr<void> Publisher::subscribe(std::function<void()> listener) {
  std::unique_lock lock(listeners_->mutex);
  auto& functions = listeners_->functions;
  const auto entry = functions.insert(functions.end(), std::move(listener));
  lock.unlock();
  return {listeners_.get(), [listeners = listeners_, entry](void*) {
            const std::lock_guard held(listeners->mutex);
            listeners->functions.erase(entry);
          }};
}

}  // namespace ibatlas
