#pragma once

#include <string>
#include <string_view>

#include "tests/support/environment.hpp"

namespace ibatlas::test {

// What systemd listens on for a Type=notify unit.
class NotifySocket {
 public:
  NotifySocket();
  ~NotifySocket();
  NotifySocket(const NotifySocket&) = delete;
  NotifySocket& operator=(const NotifySocket&) = delete;

  std::string path() const { return folder_ / "notify"; }  // For NOTIFY_SOCKET.

  // Every assignment so far, each on a line. A sender blocks unless this is called now and then.
  const std::string& received();
  size_t count(std::string_view text);
  // Waits until `text` has arrived that many times.
  bool hears(std::string_view text, size_t times = 1);

 private:
  TempDir folder_;
  int socket_ = -1;
  std::string received_;
};

}  // namespace ibatlas::test
