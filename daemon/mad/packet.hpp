#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "daemon/mad/query.hpp"

namespace ibatlas {

using MadBuffer = std::array<uint8_t, kMadBytes>;

constexpr size_t kFirstHopOffset =
    129;  // In a directed SMP. Entry 0 of the initial path is unused.

constexpr uint16_t kStatusBusy = 0x01;
constexpr uint16_t kStatusUnsupported = 0x0c;
constexpr uint16_t kStatusBadValue = 0x1c;

struct MadHeader {
  MadClass mad_class = MadClass::directed_smp;  // Off the wire it may be any class.
  uint8_t method = 0;                           // Without the response bit.
  bool response = false;
  uint16_t status = 0;  // Without the direction bit of an SMP.
  uint32_t tid = 0;     // The kernel owns the upper half of a transaction ID.
  uint16_t attribute = 0;
  uint32_t modifier = 0;
};

// Empty if `mad` is shorter than a header.
std::optional<MadHeader> read_header(std::span<const uint8_t> mad);

MadBuffer encode_request(const Query& query, uint32_t tid, uint64_t m_key);

}  // namespace ibatlas
