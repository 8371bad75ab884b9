// Atlas::resolve and Atlas::search.
#include <algorithm>

#include <fmt/core.h>

#include "topology/formats/style.hpp"
#include "topology/model/text.hpp"
#include "topology/naming/atlas.hpp"
#include "topology/naming/hostlist.hpp"

namespace ibatlas {
namespace {

constexpr size_t kMostCandidates = 10;

// A node that a text stands for, and the port if the text was that port's address.
struct Candidate {
  const Node* node = nullptr;
  std::optional<uint8_t> port;
};

template <typename Matches>
std::vector<Candidate> nodes_with_port(const Snapshot& snapshot, const Matches& matches) {
  std::vector<Candidate> found;
  for (const NodePtr& node : snapshot.nodes) {
    for (const Port& port : node->ports) {
      if (matches(*node, port)) {
        found.push_back(
            {node.get(), node->is_switch() ? std::nullopt : std::optional(port.number)});
        break;
      }
      if (node->is_switch()) break;  // Only port 0 has an address.
    }
  }
  return found;
}

std::vector<Candidate> nodes_with_guid(const Snapshot& snapshot, std::string_view text) {
  // Without "0x", a short run of hexadecimal digits is more likely a name or a LID.
  constexpr size_t kShortestBareGuid = 12;
  const bool marked = text.starts_with("0x") || text.starts_with("0X");
  const auto guid = marked || text.size() >= kShortestBareGuid ? parse_guid(text) : std::nullopt;
  if (!guid) return {};
  if (const Node* node = snapshot.node(*guid)) return {{node}};
  return nodes_with_port(snapshot,
                         [&](const Node&, const Port& port) { return port.guid == guid; });
}

std::vector<Candidate> nodes_with_lid(const Snapshot& snapshot, std::string_view text) {
  // A long hexadecimal number is a GUID, however small its value.
  const bool hexadecimal = text.starts_with("0x") && text.size() <= 6;
  const auto lid =
      hexadecimal ? parse_integer<uint16_t>(text.substr(2), 16) : parse_integer<uint16_t>(text);
  if (!lid || !Lid{*lid}.is_unicast()) return {};
  return nodes_with_port(snapshot, [&](const Node& node, const Port& port) {
    if (!port.lid || !port.lid->is_unicast() || (!node.is_switch() && !port.peer)) return false;
    return *lid >= port.lid->value && *lid - port.lid->value < 1 << (port.lmc.value_or(0) & 7);
  });
}

std::string_view trimmed_description(const Node& node) {
  return node.description ? trim(*node.description) : "";
}

std::vector<Candidate> nodes_with_name(const Atlas& atlas, std::string_view text) {
  std::vector<Candidate> found;
  for (const NodePtr& node : atlas.snapshot().nodes) {
    if (equal_ignoring_case(trimmed_description(*node), text) ||
        equal_ignoring_case(atlas.name(*node), text)) {
      found.push_back({node.get()});
    }
  }
  return found;
}

Selection select_group(const Atlas& atlas, Selection::Kind kind, const std::string& name,
                       const std::vector<NodeIndex>& members) {
  Selection selection{.kind = kind, .name = name};
  for (const NodeIndex index : members) selection.nodes.push_back(atlas.node_at(index).guid);
  return selection;
}

tl::unexpected<Error> ambiguous_node(const Atlas& atlas, std::string_view text,
                                     const std::vector<Guid>& guids) {
  std::vector<std::string> choices(guids.size());
  for (size_t i = 0; i < std::min(guids.size(), kMostCandidates); ++i) {
    choices[i] = fmt::format("{} ({})", to_string(guids[i]), atlas.name(guids[i]));
  }
  return fail(ErrorKind::ambiguous,
              fmt::format("\"{}\" names {} nodes: {}; give one of them", printable(text),
                          guids.size(), listed(choices, kMostCandidates)));
}

Result<Selection> resolve_node(const Atlas& atlas, std::string_view text) {
  std::vector<Candidate> found = nodes_with_guid(atlas.snapshot(), text);
  if (found.empty()) {
    if (const Host* host = atlas.find_host(text)) {
      return select_group(atlas, Selection::Kind::host, host->name, host->adapters);
    }
    for (const Chassis& box : atlas.chassis()) {
      if (!equal_ignoring_case(box.name, text)) continue;
      return select_group(atlas, Selection::Kind::chassis, box.name, box.chips);
    }
    found = nodes_with_name(atlas, text);
  }
  if (found.empty()) found = nodes_with_lid(atlas.snapshot(), text);
  if (found.empty()) {
    return fail(ErrorKind::not_found,
                fmt::format("no node is called \"{}\"; give a GUID, a LID, or the name of a node, "
                            "host or switch",
                            printable(text)));
  }
  std::vector<Guid> guids(found.size());
  std::ranges::transform(found, guids.begin(), [](const auto& each) { return each.node->guid; });
  if (found.size() > 1) return ambiguous_node(atlas, text, guids);
  return Selection{.name = atlas.name(*found[0].node), .nodes = guids, .port = found[0].port};
}

Result<Selection> with_port(const Atlas& atlas, Selection selection, std::string_view digits) {
  selection.port = parse_integer<uint8_t>(digits);
  const uint8_t last = atlas.snapshot().node(selection.nodes.front())->port_count();
  std::erase_if(selection.nodes, [&](Guid guid) {
    return !selection.port || !atlas.snapshot().port({guid, *selection.port});
  });
  if (!selection.nodes.empty()) return selection;
  return fail(ErrorKind::not_found,
              fmt::format("{} has no port {}; its last is {}", selection.name, digits, last));
}

bool holds_ignoring_case(std::string_view text, std::string_view lower_part) {
  const auto same = [](char c, char lower) {
    return c == lower || (c >= 'A' && c <= 'Z' && c - 'A' + 'a' == lower);
  };
  return lower_part.empty() || !std::ranges::search(text, lower_part, same).empty();
}

}  // namespace

Result<Selection> Atlas::resolve(std::string_view text) const {
  text = trim(text);
  if (text.empty()) return fail("no node was given; give a GUID, a LID or a name");
  const size_t colon = text.rfind(':');
  const bool has_port = colon != std::string_view::npos && colon > 0 && colon + 1 < text.size() &&
                        text.find_first_not_of("0123456789", colon + 1) == std::string_view::npos;
  if (!has_port) return resolve_node(*this, text);

  auto node = resolve_node(*this, trim(text.substr(0, colon)));
  if (node) return with_port(*this, std::move(*node), text.substr(colon + 1));
  // A name, or a GUID as sysfs writes it, may itself end in a colon and digits.
  auto whole = resolve_node(*this, text);
  return whole ? whole : node;
}

Result<Selection> Atlas::resolve_one(std::string_view text) const {
  auto selection = resolve(text);
  if (selection && selection->nodes.size() > 1) {
    return ambiguous_node(*this, text, selection->nodes);
  }
  return selection;
}

std::vector<const Node*> Atlas::search(std::string_view text) const {
  text = trim(text);
  std::vector<const Node*> found;
  for (const Candidate& each : nodes_with_guid(*snapshot_, text)) found.push_back(each.node);
  if (!found.empty()) return found;
  for (const Candidate& each : nodes_with_lid(*snapshot_, text)) found.push_back(each.node);

  struct Match {
    bool partial;
    std::string name;
    const Node* node;
  };
  const std::string lower = to_lower(text);
  std::vector<Match> matches;
  for (const NodePtr& node : snapshot_->nodes) {
    const std::string* mapped = mapped_name(*node);
    const std::string_view description = trimmed_description(*node);
    // Only a switch's name is ever put together from parts.
    const bool holds =
        holds_ignoring_case(description, lower) ||
        (mapped && holds_ignoring_case(*mapped, lower)) ||
        ((remembered_ || node->is_switch()) && holds_ignoring_case(name(*node), lower));
    if (!holds || std::ranges::find(found, node.get()) != found.end()) continue;
    std::string shown = name(*node);
    const bool exact = equal_ignoring_case(shown, text) || equal_ignoring_case(description, text) ||
                       equal_ignoring_case(host(*node).value_or(""), text);
    matches.push_back({!exact && !text.empty(), std::move(shown), node.get()});
  }
  std::ranges::stable_sort(matches, [](const Match& a, const Match& b) {
    return a.partial != b.partial ? b.partial : natural_less(a.name, b.name);
  });
  for (const Match& match : matches) found.push_back(match.node);
  return found;
}

}  // namespace ibatlas
