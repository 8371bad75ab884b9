#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "topology/diff/diff.hpp"
#include "topology/formats/json.hpp"
#include "topology/formats/style.hpp"
#include "topology/formats/text_stream.hpp"

namespace ibatlas {

// {"id", "kind", "cause", "text"}, and of the following those that the kind has:
//   "node", "previous_node", "attached_to", "previous_peer"   places, as place_json makes them
//   "link", "previous_link", "links", "previous_links"        {"a", "b", "width", "speed",
//   "rate_gbps"} "from", "to"                                              strings; numbers for
//   lid_changed "from_lmc", "to_lmc", "reason"
Json change_json(const Change& change);
// Throws if `json` is not what change_json makes.
Change change_from_json(const Json& json);

// A compact form for the database, without the id and the cause. Never changes
// its meaning.
std::string encode_change(const Change& change);
Result<Change> decode_change(std::string_view encoded);

// {"from": {"id", "time", "complete", ...}, "to", "summary": {kind: count}, "changes": [...]}
Json diff_json(const Diff& diff);
// The same, without ever holding more than one change as JSON.
TextStream diff_json_stream(Diff diff);

// A heading, then one paragraph for each incident. Many of a kind fold into a few lines, unless
// `style.full`.
std::string diff_text(const Diff& diff, const Style& style);
std::string diff_text(const Json& diff, const Style& style);

// One plain line for each incident, folded in the same way, for a log.
std::vector<std::string> incident_lines(const std::vector<Change>& changes);

}  // namespace ibatlas
