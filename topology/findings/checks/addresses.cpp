// GUIDs, LIDs, and the subnet manager that brings links up.
#include <algorithm>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include "topology/diff/diff.hpp"
#include "topology/findings/checks/checks.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

constexpr std::string_view kOnlyOneGuid =
    "Unplug one of them, and have the vendor's tool restore its GUID.";

// A port that has a GUID and a LID of its own in this subnet, with values that are current.
struct AddressedPort {
  const Node* node = nullptr;
  const Port* port = nullptr;
  PortRef ref() const { return {node->guid, port->number}; }
};

std::vector<AddressedPort> addressed_ports(const Snapshot& snapshot) {
  std::vector<AddressedPort> found;
  found.reserve(snapshot.nodes.size());
  for (const NodePtr& node : snapshot.nodes) {
    if (node->doubt) continue;
    for (const Port& port : node->ports) {
      if (!port.stale && !port.doubt && (port.peer || node->is_switch())) {
        found.push_back({node.get(), &port});
      }
      if (node->is_switch()) break;
    }
  }
  return found;
}

std::vector<Place> places_at(const Atlas& atlas, const std::vector<PortRef>& ports) {
  std::vector<Place> places;
  places.reserve(ports.size());
  for (const PortRef port : ports) places.push_back(atlas.place(port));
  return places;
}

std::string listed_places(const std::vector<Place>& places) {
  std::vector<std::string> names;
  names.reserve(places.size());
  for (const Place& place : places) names.push_back(to_string(place));
  return listed(names);
}

bool is_coming_up(const Port& port) {
  return port.state == PortState::init || port.state == PortState::armed;
}

bool has_master(const Snapshot& snapshot) {
  return snapshot.managers && std::ranges::any_of(*snapshot.managers, [](const SubnetManager& sm) {
           return sm.state == SmState::master;
         });
}

// Returns the links that it reported one by one.
std::vector<Link> check_inactive_links(const Atlas& atlas, Findings& findings) {
  const Snapshot& snapshot = atlas.snapshot();
  std::vector<Link> inactive;
  size_t ends = 0;
  for (NodeIndex index = 0; index < snapshot.nodes.size(); ++index) {
    for (const Wire& wire : atlas.wiring().of(index)) {
      ++ends;
      if (!is_coming_up(*wire.port) || wire.port->doubt || wire.port->stale) continue;
      const PortRef end{atlas.node_at(index).guid, wire.port->number};
      const Port* far = snapshot.port(*wire.port->peer);
      if (far && (end < *wire.port->peer || far->stale || !is_coming_up(*far))) {
        inactive.push_back(*link_at(snapshot, end));
      }
    }
  }
  const std::string remedy = has_master(snapshot)
                                 ? "Look for the port in the subnet manager's log; a wrong M_Key "
                                   "or a hung manager does this."
                                 : "Start a subnet manager.";
  // When it is most links, the fault lies with the manager.
  if (inactive.size() * 4 > ends && inactive.size() > 1) {
    if (!has_master(snapshot)) return {};
    findings.push_back({.kind = FindingKind::stuck_in_init,
                        .severity = Severity::critical,
                        .text = fmt::format("{} of {} links are still in Init and carry no data",
                                            inactive.size(), ends / 2),
                        .remedy = "Read the master subnet manager's log.",
                        .subject = "fabric"});
    return {};
  }
  for (const Link& link : inactive) {
    const Cable cable = cable_of(atlas, link);
    const bool in_init = snapshot.port(link.a)->state == PortState::init ||
                         snapshot.port(link.b)->state == PortState::init;
    findings.push_back({.kind = FindingKind::stuck_in_init,
                        .text = fmt::format("link {} is up but still in {}, so it carries no data",
                                            to_string(cable), in_init ? "Init" : "Armed"),
                        .remedy = remedy,
                        .places = {cable.a, cable.b}});
  }
  return inactive;
}

void check_duplicate_lids(const Atlas& atlas, const std::vector<AddressedPort>& ports,
                          Findings& findings) {
  std::vector<const AddressedPort*> owners(0xc000);
  std::map<size_t, std::vector<PortRef>> shared;
  for (const AddressedPort& each : ports) {
    const Port& port = *each.port;
    // A port that has just come up still has whichever LID it had before.
    if (!port.lid || !port.lid->is_unicast() || port.state == PortState::init) continue;
    const size_t first = port.lid->value;
    const size_t end = std::min(first + (size_t{1} << (port.lmc.value_or(0) & 7)), owners.size());
    bool reported = false;
    for (size_t lid = first; lid < end; ++lid) {
      const AddressedPort* owner = owners[lid];
      if (!owner) owners[lid] = &each;
      // The planes of one XDR port share their LID.
      if (!owner || reported || (owner->node == each.node && port.rate.speed() == Speed::xdr)) {
        continue;
      }
      shared.try_emplace(lid, std::vector{owner->ref()}).first->second.push_back(each.ref());
      reported = true;
    }
  }
  for (const auto& [lid, users] : shared) {
    std::vector<Place> places = places_at(atlas, users);
    findings.push_back({.kind = FindingKind::duplicate_lid,
                        .severity = Severity::critical,
                        .text = fmt::format("LID {} is used by {}", lid, listed_places(places)),
                        .remedy = "Make sure that only one subnet manager is master, then have it "
                                  "sweep again.",
                        .places = places,
                        .subject = std::to_string(lid)});
  }
}

void check_invalid_lids(const Atlas& atlas, const std::vector<AddressedPort>& ports,
                        const std::vector<Link>& inactive, Findings& findings) {
  std::vector<AddressedPort> invalid;
  for (const AddressedPort& each : ports) {
    if (each.port->lid && !each.port->lid->is_unicast()) invalid.push_back(each);
  }
  if (invalid.size() * 2 > ports.size()) {
    // A sweep says so itself, by the managers that it found.
    if (atlas.snapshot().managers) return;
    findings.push_back({.kind = FindingKind::no_master_sm,
                        .severity = Severity::info,
                        .text = "most ports have no LID: no subnet manager had run yet",
                        .remedy = "Start a subnet manager, and save the dump again.",
                        .subject = "fabric"});
    return;
  }
  std::vector<PortRef> explained;
  for (const Link& link : inactive) explained.insert(explained.end(), {link.a, link.b});
  std::ranges::sort(explained);
  for (const AddressedPort& each : invalid) {
    if (std::ranges::binary_search(explained, each.ref())) continue;
    std::vector<Place> places{atlas.place(each.ref())};
    if (each.port->peer) places.push_back(atlas.place(*each.port->peer));
    findings.push_back({.kind = FindingKind::invalid_lid,
                        .text = fmt::format("{} has no valid LID (it reports {})",
                                            whereabouts_text(places), each.port->lid->value),
                        .remedy = "Look for its GUID in the subnet manager's log.",
                        .places = places});
  }
}

}  // namespace

void check_lids(const Atlas& atlas, Findings& findings) {
  const std::vector<AddressedPort> ports = addressed_ports(atlas.snapshot());
  check_duplicate_lids(atlas, ports, findings);
  check_invalid_lids(atlas, ports, check_inactive_links(atlas, findings), findings);
}

void check_guids(const Atlas& atlas, Findings& findings) {
  const auto report = [&](std::string text, std::string subject, std::vector<Place> places) {
    findings.push_back({.kind = FindingKind::duplicate_guid,
                        .severity = Severity::critical,
                        .text = std::move(text),
                        .remedy = std::string(kOnlyOneGuid),
                        .places = std::move(places),
                        .subject = std::move(subject)});
  };
  for (const DuplicateGuid& duplicate : atlas.snapshot().duplicates) {
    std::vector<Place> places = places_at(atlas, duplicate.places);
    const std::string guid = to_string(duplicate.guid);
    std::string text = fmt::format("duplicate GUID {} ({}) answers on {}", guid,
                                   atlas.name(duplicate.guid), listed_places(places));
    places.push_back(atlas.place(duplicate.guid));
    report(std::move(text), guid, std::move(places));
  }

  boost::unordered_flat_map<uint64_t, PortRef> owners(atlas.snapshot().nodes.size());
  std::map<Guid, std::vector<PortRef>> shared;
  for (const AddressedPort& each : addressed_ports(atlas.snapshot())) {
    const Guid guid = each.port->guid.value_or(Guid{});
    const PortRef owner = owners.try_emplace(guid.value, each.ref()).first->second;
    if (guid == Guid{} || owner.node == each.node->guid) continue;
    shared.try_emplace(guid, std::vector{owner}).first->second.push_back(each.ref());
  }
  for (const auto& [guid, users] : shared) {
    const std::vector<Place> places = places_at(atlas, users);
    report(
        fmt::format("duplicate port GUID {} is used by {}", to_string(guid), listed_places(places)),
        "port " + to_string(guid), places);
  }
}

void check_managers(const Atlas& atlas, Findings& findings) {
  if (!atlas.snapshot().managers) return;
  std::vector<Place> masters;
  std::vector<Place> others;
  std::vector<std::string> states;
  bool unsure = false;
  bool all_answer = true;
  for (const SubnetManager& manager : *atlas.snapshot().managers) {
    const Node* node = atlas.snapshot().node(manager.port.node);
    const bool known = manager.state && node && !node->doubt;
    all_answer = all_answer && known;
    // Whatever keeps us from a master's node has a finding of its own.
    unsure = unsure || (!known && manager.state == SmState::master);
    const Place place = atlas.place(manager.port);
    (known && manager.state == SmState::master ? masters : others).push_back(place);
    states.push_back(
        fmt::format("the one on {} {}", to_string(place),
                    known ? fmt::format("is {}", to_string(*manager.state)) : "does not answer"));
  }
  if (masters.size() > 1) {
    findings.push_back({.kind = FindingKind::multiple_master_sms,
                        .severity = Severity::critical,
                        .text = fmt::format("{} subnet managers are master at once: on {}",
                                            masters.size(), listed_places(masters)),
                        .remedy = "Stop all but one. They keep apart when their SM_Keys differ.",
                        .places = masters,
                        .subject = "fabric"});
  } else if (masters.empty() && !unsure) {
    // The master may be among what did not answer.
    const bool proven = all_answer && atlas.snapshot().complete;
    const std::string text = proven
                                 ? "no subnet manager is master, so links that come up stay in Init"
                                 : "no master subnet manager was found among what answers";
    findings.push_back({.kind = FindingKind::no_master_sm,
                        .severity = proven ? Severity::critical : Severity::warning,
                        .text = text + (states.empty() ? "" : "; " + listed(states)),
                        .remedy = "Start or restart opensm, or the subnet manager of a switch.",
                        .places = others,
                        .subject = "fabric"});
  }
}

}  // namespace ibatlas
