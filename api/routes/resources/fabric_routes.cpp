#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "api/http/problem.hpp"
#include "api/routes/dispatch/call.hpp"
#include "api/routes/fabric_reader.hpp"
#include "api/routes/resources/replies.hpp"
#include "api/routes/resources/resources.hpp"

namespace ibatlas {
namespace {

ListRequest read_list_request(Call& call) { return {call.limit(), call.text("cursor")}; }

// Null if the call has failed, as it does here when offline.
FabricReader* live_reader(Call& call) {
  FabricReader* reader = call.context().sources.reader;
  if (!reader) {
    call.reject({ErrorKind::unavailable,
                 "this needs the fabric, and the daemon is offline; start it without --offline"},
                "");
  }
  return call.failed() ? nullptr : reader;
}

Result<void> ask_fabric(Call& call, const http::Respond& respond,
                        const std::function<void(FabricReader&, FabricReader::Done)>& ask) {
  FabricReader* reader = live_reader(call);
  if (!reader) return call.failure();
  if (!call.context().fabric_rate.take(std::chrono::steady_clock::now())) {
    return fail(ErrorKind::busy,
                fmt::format("at most {} requests a second may ask the fabric; try again shortly",
                            call.context().limits.fabric_requests_per_second));
  }
  ask(*reader, [respond](Result<TextStream> text) {
    respond(text ? stream_reply(std::move(*text), kJsonType) : http::problem(text.error()));
  });
  return {};
}

Result<void> get_path(Call& call, const http::Respond& respond) {
  const PathRequest request{call.required("from", "NODE"), call.required("to", "NODE"),
                            call.text("pkey")};
  return ask_fabric(call, respond, [&](FabricReader& reader, FabricReader::Done done) {
    reader.path(request, std::move(done));
  });
}

Result<void> get_partitions(Call& call, const http::Respond& respond) {
  const ListRequest request = read_list_request(call);
  return ask_fabric(call, respond, [&](FabricReader& reader, FabricReader::Done done) {
    reader.partitions(request, std::move(done));
  });
}

Result<void> get_multicast_groups(Call& call, const http::Respond& respond) {
  const GroupsRequest request{read_list_request(call), call.text("group")};
  return ask_fabric(call, respond, [&](FabricReader& reader, FabricReader::Done done) {
    reader.multicast_groups(request, std::move(done));
  });
}

Reply get_counters(Call& call) {
  const CountersRequest request{read_list_request(call), call.text("by"), call.text("node")};
  const FabricReader* reader = live_reader(call);
  if (!reader) return call.failure();
  Result<TextStream> text = reader->counters(request);
  if (!text) return fail(text.error());
  return stream_reply(std::move(*text), kJsonType);
}

}  // namespace

std::vector<Route> fabric_routes() {
  using http::Lane;
  return {
      {"GET", "/api/v1/path", {"from", "to", "pkey"}, Lane::query, nullptr, get_path},
      {"GET", "/api/v1/partitions", {"limit", "cursor"}, Lane::query, nullptr, get_partitions},
      {"GET",
       "/api/v1/multicast-groups",
       {"group", "limit", "cursor"},
       Lane::query,
       nullptr,
       get_multicast_groups},
      {"GET", "/api/v1/counters", {"by", "node", "limit", "cursor"}, Lane::bulk, get_counters},
  };
}

}  // namespace ibatlas
