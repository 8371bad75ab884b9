#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include "topology/findings/checks/checks.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

Finding factory_adapter(const Atlas& atlas, const Node& node) {
  std::vector<Place> places = whereabouts(atlas, node);
  const bool had_a_name = places[0].host.has_value();
  return {.kind = FindingKind::factory_description,
          .severity = had_a_name ? Severity::warning : Severity::info,
          .text = had_a_name ? fmt::format("{} has gone back to the factory description \"{}\"",
                                           whereabouts_text(places), printable(*node.description))
                             : whereabouts_text(places) + " has a factory description",
          .remedy =
              "Check that the host has booted, has a name and runs rdma-ndd; or name the "
              "adapter in the node name map.",
          .places = std::move(places),
          .subject = to_string(node.guid)};
}

// Unmanaged switches cannot be given a description, so they are only worth one note.
Finding factory_switches(const Atlas& atlas, const std::vector<const Node*>& switches) {
  Finding finding{
      .kind = FindingKind::factory_description,
      .severity = Severity::info,
      .text = counted(switches.size(), "switch has", "switches have") + " a factory description",
      .remedy = "Name them in a node name map (--node-name-map).",
      .subject = "switches"};
  for (const Node* node : switches) finding.places.push_back(atlas.place(node->guid));
  return finding;
}

Finding duplicate_description(const Atlas& atlas, std::string_view description,
                              const std::vector<const Node*>& nodes) {
  Finding finding{.kind = FindingKind::duplicate_description,
                  .remedy = "Give each its own name, on the host or in the node name map.",
                  .subject = printable(description)};
  std::vector<std::string> where;
  for (const Node* node : nodes) {
    const std::vector<Place> places = whereabouts(atlas, *node);
    where.push_back(to_string(node->guid) +
                    (places.size() > 1 ? " on " + to_string(places[1]) : ""));
    finding.places.insert(finding.places.end(), places.begin(), places.end());
  }
  finding.text = fmt::format("{} nodes share the description \"{}\": {}", nodes.size(),
                             finding.subject, listed(where, 4));
  // A host may give its bare name to all of its adapters, and a director to all of its chips.
  const auto name = atlas.adapter_name(*nodes[0]);
  if ((name && name->device.empty()) || atlas.chassis_of(nodes[0]->guid)) {
    finding.severity = Severity::info;
  }
  return finding;
}

}  // namespace

void check_descriptions(const Atlas& atlas, Findings& findings) {
  const Snapshot& snapshot = atlas.snapshot();
  boost::unordered_flat_map<std::string_view, const Node*> owners(snapshot.nodes.size());
  std::map<std::string_view, std::vector<const Node*>> shared;
  std::vector<const Node*> unnamed_switches;
  for (const NodePtr& node : snapshot.nodes) {
    if (!node->description || node->doubt || is_aggregation_node(*node) ||
        atlas.naming()->name_map.contains(node->guid)) {
      continue;
    }
    const std::string_view description = trim(*node->description);
    if (!is_factory_description(description)) {
      const auto [owner, first] = owners.try_emplace(description, node.get());
      if (first) continue;
      shared.try_emplace(description, std::vector{owner->second})
          .first->second.push_back(node.get());
    } else if (node->is_switch()) {
      unnamed_switches.push_back(node.get());
    } else {
      findings.push_back(factory_adapter(atlas, *node));
    }
  }
  if (!unnamed_switches.empty()) findings.push_back(factory_switches(atlas, unnamed_switches));
  for (const auto& [description, nodes] : shared) {
    findings.push_back(duplicate_description(atlas, description, nodes));
  }
}

}  // namespace ibatlas
