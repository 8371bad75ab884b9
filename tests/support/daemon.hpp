#pragma once

#include <string>
#include <string_view>

#include "tests/support/process.hpp"

namespace ibatlas::test {

struct HttpAnswer {
  int status = 0;  // 0 if nothing answered.
  std::string body;

  Json json() const;  // Throws with the body if it is not JSON.
};

// The built binary's `serve`, on a loopback port of its own, asked through curl.
class Daemon {
 public:
  // Adds --listen, and a --db of its own, unless `arguments` have them or --config. Returns once it
  // listens, and throws with the log if it ends first.
  explicit Daemon(const Words& arguments, const Launch& launch = {});
  // Stops it, and fails the test unless it then exits with 0. That is how sanitizers are heard.
  ~Daemon();

  // Waits until /readyz answers 200, and throws with the log if it never does.
  Daemon& await_ready();

  const std::string& url() const { return url_; }  // "http://127.0.0.1:40123"
  Process& process() { return process_; }
  std::string log() const { return process_.err(); }

  // `target` is a path and query, already encoded: "/api/v1/status".
  HttpAnswer request(std::string_view method, std::string_view target,
                     const Words& curl_options = {}) const;
  HttpAnswer get(std::string_view target) const { return request("GET", target); }
  // GET below /api/v1/, such as "diff?from=1". Throws with the answer unless it is a 200.
  Json api(std::string_view route) const;
  // POST /sweeps?wait=true. Throws with the answer unless it is a 200.
  Json sweep() const;
  // Runs a command, such as {"find", "node01"}, with IBATLAS_SERVER set to this daemon.
  Finished cli(const Words& arguments, Launch launch = {}) const;

  // Sends the signal and waits for the end.
  Finished stop(int signal_number = 15);

 private:
  TempDir folder_;
  Process process_;
  std::string url_;
  bool stopped_ = false;
};

}  // namespace ibatlas::test
