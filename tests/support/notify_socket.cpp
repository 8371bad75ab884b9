#include "tests/support/notify_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace ibatlas::test {

NotifySocket::NotifySocket() : socket_(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path().copy(address.sun_path, sizeof(address.sun_path) - 1);
  if (bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
    throw std::system_error(errno, std::generic_category(), path());
  }
}

NotifySocket::~NotifySocket() { close(socket_); }

const std::string& NotifySocket::received() {
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = recv(socket_, buffer.data(), buffer.size(), MSG_DONTWAIT)) > 0;) {
    received_.append(buffer.data(), static_cast<size_t>(size)).append("\n");
  }
  return received_;
}

size_t NotifySocket::count(std::string_view text) {
  const std::string& all = received();
  size_t times = 0;
  for (size_t at = all.find(text); at != std::string::npos; at = all.find(text, at + 1)) ++times;
  return times;
}

bool NotifySocket::hears(std::string_view text, size_t times) {
  return eventually([&] { return count(text) >= times; });
}

}  // namespace ibatlas::test
