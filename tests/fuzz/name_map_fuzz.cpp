// Reads the input as a node name map. No name that is accepted may be empty or span lines.
#include <cstdint>
#include <cstdlib>

#include "topology/formats/input/read_name_map.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto names = ibatlas::read_name_map({reinterpret_cast<const char*>(data), size}, "input");
  if (!names) return 0;
  for (const auto& [guid, name] : *names) {
    if (name.empty() || name.find_first_of("\r\n") != std::string::npos) std::abort();
  }
  return 0;
}
