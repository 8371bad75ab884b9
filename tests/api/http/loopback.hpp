#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "api/http/client.hpp"
#include "api/http/server.hpp"

namespace ibatlas::test {

// A server on a loopback port of its own, whose every request goes to one function.
class LoopbackServer : public http::Handler {
 public:
  static constexpr size_t kMaxBodyBytes = 1000;
  using Serve = std::function<void(const http::Request&, const http::Respond&)>;

  explicit LoopbackServer(Serve serve, http::ServerOptions options = {});
  ~LoopbackServer() override { server_->stop(); }

  http::Server& server() { return *server_; }
  std::unique_ptr<http::Client> client(http::ClientOptions options = {}) const;

  // Refuses the target "/refused" with 403.
  http::Admission admit(const http::Request& head) override;
  void handle(http::Request request, http::Respond respond) override { serve_(request, respond); }

 private:
  Serve serve_;
  std::unique_ptr<http::Server> server_;
};

// A connection to a loopback port, for sending what no client would.
class RawConnection {
 public:
  explicit RawConnection(uint16_t port, std::string_view first_bytes = {});
  ~RawConnection();
  RawConnection(const RawConnection&) = delete;
  RawConnection& operator=(const RawConnection&) = delete;

  // False once the peer has closed.
  bool send(std::string_view bytes) const;
  // All that has arrived by the time it holds `text`, or the peer closes.
  const std::string& read_until(std::string_view text);
  // Throws if the peer never closes.
  const std::string& read_to_end();
  bool has_input() const;

 private:
  bool read_more();

  int descriptor_;
  std::string received_;
};

// A whole GET request that keeps the connection.
std::string raw_get(std::string_view target);

std::string gunzip(std::string_view compressed);

}  // namespace ibatlas::test
