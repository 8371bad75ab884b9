#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

#include "daemon/mad/directed_route.hpp"

namespace ibatlas {

constexpr size_t kMadBytes = 256;
constexpr size_t kMadHeaderBytes = 24;  // The part common to every class.
constexpr size_t kMadDataOffset = 64;   // Of the attribute in an SMP or a PMA MAD.

enum class MadClass : uint8_t { sa = 0x03, pma = 0x04, directed_smp = 0x81 };
// ibatlas only reads, so no other method can be expressed.
enum class MadMethod : uint8_t { get = 0x01, get_table = 0x12 };

// Where an SA or PMA request goes. A redirect changes these.
struct LidAddress {
  Lid lid;
  uint32_t qp = 1;
  uint32_t q_key = 0x80010000;
  uint8_t sl = 0;
  uint16_t p_key = 0xffff;  // The transport finds its index, as a full or else a limited member.
};

struct Query {
  MadClass mad_class = MadClass::directed_smp;
  MadMethod method = MadMethod::get;
  uint16_t attribute = 0;
  uint32_t modifier = 0;
  DirectedRoute route;  // For SMPs.
  LidAddress address;   // For the SA and the PMA.
  // Whose agent answers. Requests are queued, and limited, for each node.
  Guid node;
  // For SMPs: the GUID of the port that answers (port 0 on a switch), which selects the M_Key.
  Guid port_guid;
  // For the SA and the PMA: the bytes that follow the common header. The rest is zero.
  std::vector<uint8_t> payload;
};

enum class Outcome : uint8_t {
  answered,  // Busy replies were already retried. Look at `status`.
  silent,    // No answer after every retry.
  unsent,    // The local port is down or gone, or the engine is stopping.
};

struct Reply {
  Outcome outcome = Outcome::silent;
  uint16_t status = 0;  // Without the direction bit of an SMP.
  // The whole MAD, header included, and unchecked beyond that. SMPs and PMA replies are always
  // kMadBytes long. An SA reply is as long as what arrived: the kernel joins RMPP segments.
  std::vector<uint8_t> mad;
  std::chrono::microseconds latency{};  // From the first try.
  bool retried = false;                 // The first try had timed out, or was answered with busy.

  bool ok() const { return outcome == Outcome::answered && status == 0; }
  // The attribute of an answered SMP or PMA reply.
  std::span<const uint8_t> data() const { return std::span(mad).subspan(kMadDataOffset); }
};

}  // namespace ibatlas
