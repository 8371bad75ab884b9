#pragma once

#include <functional>
#include <string>

namespace ibatlas {

// A large text, made on demand so that it never stands whole in memory and a slow reader holds no
// thread. Each call appends a small piece, such as one node, and returns false once nothing more
// follows. It owns what it reads from. Any thread may call it, one at a time.
using TextStream = std::function<bool(std::string& out)>;

inline std::string read_all(const TextStream& stream) {
  std::string text;
  while (stream(text)) {
  }
  return text;
}

}  // namespace ibatlas
