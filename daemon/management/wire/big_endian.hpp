#pragma once

#include <cassert>
#include <cstdint>
#include <span>

// For the fields that libibmad does not name. Callers have checked that `bytes` holds them.
namespace ibatlas::wire {

template <typename Integer>
Integer load(std::span<const uint8_t> bytes, size_t offset) {
  assert(offset + sizeof(Integer) <= bytes.size());
  uint64_t value = 0;
  for (const uint8_t byte : bytes.subspan(offset, sizeof(Integer))) value = value << 8 | byte;
  return static_cast<Integer>(value);
}

template <typename Integer>
void store(std::span<uint8_t> bytes, size_t offset, Integer value) {
  assert(offset + sizeof(Integer) <= bytes.size());
  for (size_t index = 0; index < sizeof(Integer); ++index) {
    bytes[offset + index] = static_cast<uint8_t>(value >> 8 * (sizeof(Integer) - 1 - index));
  }
}

}  // namespace ibatlas::wire
