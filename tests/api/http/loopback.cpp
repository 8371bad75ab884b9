#include "tests/api/http/loopback.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "api/http/problem.hpp"

namespace ibatlas::test {

LoopbackServer::LoopbackServer(Serve serve, http::ServerOptions options)
    : serve_(std::move(serve)) {
  options.listen.port = 0;
  server_ = http::Server::listen(options).value();
  server_->start(*this);
}

std::unique_ptr<http::Client> LoopbackServer::client(http::ClientOptions options) const {
  options.server = server_->url();
  return http::Client::create(options).value();
}

http::Admission LoopbackServer::admit(const http::Request& head) {
  if (head.target == "/refused") return {.refusal = http::problem(403, "refused")};
  return {.max_body_bytes = kMaxBodyBytes};
}

RawConnection::RawConnection(uint16_t port, std::string_view first_bytes)
    : descriptor_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    close(descriptor_);
    throw std::runtime_error("cannot connect to the test's server");
  }
  send(first_bytes);
}

RawConnection::~RawConnection() { close(descriptor_); }

bool RawConnection::send(std::string_view bytes) const {
  return ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) ==
         static_cast<ssize_t>(bytes.size());
}

bool RawConnection::has_input() const {
  pollfd readable{.fd = descriptor_, .events = POLLIN};
  return poll(&readable, 1, 0) == 1;
}

bool RawConnection::read_more() {
  constexpr int kPatienceMs = 120'000;
  pollfd readable{.fd = descriptor_, .events = POLLIN};
  if (poll(&readable, 1, kPatienceMs) != 1) throw std::runtime_error("silence after: " + received_);
  std::array<char, 65536> bytes{};
  const ssize_t size = recv(descriptor_, bytes.data(), bytes.size(), 0);
  if (size > 0) received_.append(bytes.data(), static_cast<size_t>(size));
  return size > 0;
}

const std::string& RawConnection::read_until(std::string_view text) {
  while (received_.find(text) == std::string::npos && read_more()) {
  }
  return received_;
}

const std::string& RawConnection::read_to_end() {
  while (read_more()) {
  }
  return received_;
}

std::string raw_get(std::string_view target) {
  return fmt::format("GET {} HTTP/1.1\r\nHost: localhost\r\n\r\n", target);
}

std::string gunzip(std::string_view compressed) {
  std::string input(compressed);
  z_stream state{.next_in = reinterpret_cast<Bytef*>(input.data()),
                 .avail_in = static_cast<uInt>(input.size())};
  inflateInit2(&state, 16 + MAX_WBITS);
  std::string text;
  int outcome = Z_OK;
  while (outcome == Z_OK) {
    std::array<char, 65536> bytes{};
    state.next_out = reinterpret_cast<Bytef*>(bytes.data());
    state.avail_out = bytes.size();
    outcome = inflate(&state, Z_NO_FLUSH);
    text.append(bytes.data(), bytes.size() - state.avail_out);
  }
  inflateEnd(&state);
  if (outcome != Z_STREAM_END) throw std::runtime_error("not a whole gzip stream");
  return text;
}

}  // namespace ibatlas::test
