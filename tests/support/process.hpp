#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/environment.hpp"
#include "topology/formats/json.hpp"

namespace ibatlas::test {

using Words = std::vector<std::string>;

// The surroundings of a program. It inherits our environment, less what would steer ibatlas.
struct Launch {
  std::map<std::string, std::string> environment;
  std::optional<std::filesystem::path> folder;  // Else a temporary one of its own.
  bool terminal = false;  // stdout and stderr are one pseudo-terminal, read as `out`.
};

struct Finished {
  int status = 0;  // 128 and the signal's number, if one ended it.
  std::string out;
  std::string err;

  Json json() const;  // `out`, parsed. Throws with both outputs if it is not JSON.
};
std::ostream& operator<<(std::ostream& stream, const Finished& finished);

// A running program. It is killed with this object, and also if the test program dies.
class Process {
 public:
  // Throws if the program is in neither PATH nor /usr/sbin.
  explicit Process(const Words& command, const Launch& launch = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  bool running();
  void signal(int number);
  void write_input(std::string_view text);
  void close_input();

  // What it has written so far.
  std::string out() const;
  std::string err() const;
  // Waits until either output holds `text`. False if it ends without having written that.
  bool says(std::string_view text);

  // Throws if it does not end within the limit of eventually().
  Finished wait();

 private:
  TempDir scratch_;
  pid_t pid_ = -1;
  int input_ = -1;
  int terminal_ = -1;
  mutable std::string terminal_text_;
  std::optional<int> status_;
};

// Runs a program to its end, with `input` on its stdin.
Finished run(const Words& command, const Launch& launch = {}, std::string_view input = {});

// The built binary's path, followed by `arguments`.
Words ibatlas_command(const Words& arguments);
Finished run_ibatlas(const Words& arguments, const Launch& launch = {},
                     std::string_view input = {});

}  // namespace ibatlas::test
