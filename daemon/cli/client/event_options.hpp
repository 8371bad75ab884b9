#pragma once

#include <vector>

#include "daemon/cli/command.hpp"
#include "daemon/cli/server_connection.hpp"
#include "topology/formats/style.hpp"

// What `history` and `watch` have in common.
namespace ibatlas::cli {

std::vector<Option> event_options();
// A request for /events with the filters that were given, and without --since.
ApiRequest filtered_events(const Invocation& invocation);
Style event_style(const Invocation& invocation);

}  // namespace ibatlas::cli
