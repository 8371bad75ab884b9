#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "topology/formats/json.hpp"
#include "topology/formats/text_stream.hpp"
#include "topology/model/result.hpp"

namespace ibatlas {

// Parameters are passed as the client wrote them. The reader checks them, and names a wrong one in
// Error::field.
struct PathRequest {
  std::string from;  // NODE[:PORT]
  std::string to;    // NODE[:PORT], or an MGID.
  std::optional<std::string> pkey;
};

struct ListRequest {
  size_t limit = 100;
  std::optional<std::string> cursor;  // The "next" of the page before.
};

struct GroupsRequest {
  ListRequest list;
  std::optional<std::string> group;  // An MGID or an MLID.
};

struct CountersRequest {
  ListRequest list;
  std::optional<std::string> by;    // "errors" (the default), "congestion" or "use".
  std::optional<std::string> node;  // NODE[:PORT]: only its links.
};

// What routes ask of the live fabric, beyond its topology. Every method may be called from any
// thread and none waits for the fabric. The reader itself limits how often the fabric is asked.
class FabricReader {
 public:
  // Receives a whole JSON document, which is rendered by whoever pulls the stream. It is called at
  // most once, within the call or later on the fabric thread, and must not block. If the daemon
  // stops first it is destroyed uncalled.
  using Done = std::function<void(Result<TextStream>)>;

  virtual ~FabricReader() = default;

  virtual void path(const PathRequest& request, Done done) = 0;
  virtual void partitions(const ListRequest& request, Done done) = 0;
  virtual void multicast_groups(const GroupsRequest& request, Done done) = 0;

  // The rest is served from memory.
  virtual Result<TextStream> counters(const CountersRequest& request) const = 0;
  // Prometheus text: a few whole families to append to /metrics, and all of /metrics/ports.
  virtual std::string counter_metrics() const = 0;
  virtual TextStream port_metrics() const = 0;
  // The value of "local_adapters" in /status.
  virtual Json local_adapters() const = 0;
};

}  // namespace ibatlas
