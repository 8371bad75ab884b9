#include "tests/daemon/rig/fabrics.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

namespace ibatlas::test {

FabricDraft base_fabric() {
  FabricDraft draft;
  const Guid leaf = draft.add(NodeType::switch_, "leaf-1", 8, {0x100});
  draft.connect({draft.add(NodeType::ca, "node-a mlx5_0", 2, {0x200}), 1}, {leaf, 1},
                {4, Speed::edr});
  draft.connect({draft.add(NodeType::ca, "node-b mlx5_0", 1, {0x300}), 1}, {leaf, 2},
                {4, Speed::edr});
  return draft;
}

FabricDraft random_fabric(std::mt19937_64& random) {
  const auto below = [&](size_t limit) { return static_cast<size_t>(random() % limit); };
  const auto any_rate = [&] {
    constexpr std::array<uint8_t, 5> kLanes{1, 2, 4, 8, 12};
    return LinkRate(kLanes[below(kLanes.size())], static_cast<Speed>(1 + below(9)));
  };
  FabricDraft draft;
  std::vector<PortRef> free_ports;
  const auto take_port = [&] {
    std::swap(free_ports[below(free_ports.size())], free_ports.back());
    const PortRef taken = free_ports.back();
    free_ports.pop_back();
    return taken;
  };
  for (size_t index = 0, count = 1 + below(10); index < count; ++index) {
    const auto ports = static_cast<uint8_t>(4 + below(10));
    const Guid added = draft.add_switch(fmt::format("switch-{}", index), ports);
    if (index > 0) draft.connect({added, ports}, take_port(), any_rate());
    for (uint8_t number = 1; number < ports; ++number) free_ports.push_back({added, number});
  }
  for (size_t index = 0, count = 1 + below(free_ports.size() / 2); index < count; ++index) {
    const auto ports = static_cast<uint8_t>(1 + below(2));
    const NodeType type = index > 0 && below(8) == 0 ? NodeType::router : NodeType::ca;
    const Guid added = draft.add(type, fmt::format("host{} mlx5_0", index), ports);
    for (uint8_t number = 1; number <= ports && !free_ports.empty(); ++number) {
      draft.port({added, number}).lmc = below(3);
      if (number == 1 || below(2) == 0) draft.connect({added, number}, take_port(), any_rate());
    }
    if (free_ports.empty()) break;
  }
  for (size_t extra = below(1 + free_ports.size() / 2); extra > 0; --extra) {
    const PortRef first = take_port();
    draft.connect(first, take_port(), any_rate());
  }
  return draft;
}

std::vector<std::string> lines_of(const Snapshot& snapshot) {
  std::vector<std::string> lines;
  for (const NodePtr& node : snapshot.nodes) {
    lines.push_back(fmt::format("{} {} {} \"{}\"", to_string(node->guid), to_string(node->type),
                                node->port_count(), node->description.value_or("?")));
    for (const Port& port : node->ports) {
      if (!port.peer || port.doubt) continue;
      const Port& address = *node->address_port(port.number);
      lines.push_back(fmt::format(
          "{}:{} {} lid {} lmc {} {} {} -> {}:{}", to_string(node->guid), port.number,
          to_string(address.guid.value_or(Guid{})), address.lid ? address.lid->value : -1,
          address.lmc ? *address.lmc : -1, port.state ? to_string(*port.state) : "?",
          to_string(port.rate), to_string(port.peer->node), port.peer->port));
    }
  }
  return lines;
}

Snapshot reachable_truth(const sim::Fabric& fabric) {
  FabricDraft truth = fabric.truth();
  std::set<Guid> seen{fabric.local().node};
  std::set<PortRef> crossed;
  std::vector<PortRef> exits{fabric.local()};
  for (size_t next = 0; next < exits.size(); ++next) {
    const std::optional<PortRef> peer = truth.port(exits[next]).peer;
    if (!peer) continue;
    crossed.insert({exits[next], *peer});
    if (!seen.insert(peer->node).second || !truth.node(peer->node).is_switch()) continue;
    for (const Port& port : truth.node(peer->node).ports)
      exits.push_back({peer->node, port.number});
  }
  for (const auto& [guid, node] : fabric.truth().nodes()) {
    for (const Port& port : node.ports) {
      if (!crossed.contains({guid, port.number})) truth.unplug({guid, port.number});
    }
    if (!seen.contains(guid)) truth.remove(guid);
  }
  return truth.snapshot();
}

std::vector<std::string> true_lines(const sim::Fabric& fabric) {
  return lines_of(reachable_truth(fabric));
}

}  // namespace ibatlas::test
