// Hosts that have fewer adapters than their siblings.
#include <algorithm>
#include <set>
#include <unordered_map>

#include <fmt/core.h>

#include "topology/findings/checks/checks.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

// Hosts are siblings if their names differ only in numbers.
std::string family_of(std::string_view host) {
  std::string family = to_lower(host);
  std::erase_if(family, [](char c) { return c >= '0' && c <= '9'; });
  return family;
}

std::set<std::string_view> devices_of(const Atlas& atlas, const Host& host) {
  std::set<std::string_view> devices;
  for (const NodeIndex adapter : host.adapters) {
    devices.insert(atlas.adapter_name(atlas.node_at(adapter))->device);
  }
  return devices;
}

// The devices that the nearest whole sibling has and `host` lacks, if that explains the count.
std::string lacking_devices(const Atlas& atlas, const Host& host, const Host& sibling) {
  const std::set<std::string_view> own = devices_of(atlas, host);
  std::vector<std::string> names;
  for (const std::string_view device : devices_of(atlas, sibling)) {
    if (!own.contains(device)) names.push_back(printable(device));
  }
  if (names.size() + host.adapters.size() != sibling.adapters.size()) return {};
  return "; missing: " + listed(names);
}

// Where there is an adapter whose host we cannot tell: it has no name, or has never answered.
class BlindSpots {
 public:
  explicit BlindSpots(const Atlas& atlas) : atlas_(atlas) {
    for (NodeIndex index = 0; index < atlas.snapshot().nodes.size(); ++index) {
      const Node& node = atlas.node_at(index);
      if (node.type == NodeType::ca && !is_aggregation_node(node) && !atlas.adapter_name(node)) {
        for (const Wire& wire : atlas.wiring().of(index)) leaves_.insert(wire.peer);
      }
      const auto hides_something = [](const Port& port) { return port.doubt && !port.peer; };
      if (!node.is_switch() || std::ranges::none_of(node.ports, hides_something)) continue;
      leaves_.insert(index);
      anywhere_ = anywhere_ || atlas.tier_at(index) != 1U;  // It may be a whole leaf.
    }
  }

  // Whether one is on a leaf of the host or of its sibling, or may be.
  bool may_hide(const Host& host, const Host& sibling) const {
    return anywhere_ || is_beside(host) || is_beside(sibling);
  }

 private:
  bool is_beside(const Host& host) const {
    for (const NodeIndex adapter : host.adapters) {
      for (const Wire& wire : atlas_.wiring().of(adapter)) {
        if (leaves_.contains(wire.peer)) return true;
      }
    }
    return false;
  }

  const Atlas& atlas_;
  std::set<NodeIndex> leaves_;
  bool anywhere_ = false;
};

void check_sibling_hosts(const Atlas& atlas, const std::vector<const Host*>& hosts,
                         std::optional<BlindSpots>& blind_spots, Findings& findings) {
  std::map<size_t, size_t> counts;
  for (const Host* host : hosts) ++counts[connected_adapters(atlas, *host)];
  const auto usual = usual_count(counts, hosts.size());
  if (!usual || counts[*usual] < 2) return;
  const auto is_whole = [&](const Host* host) {
    return connected_adapters(atlas, *host) == *usual;
  };
  const Host* sibling = *std::ranges::find_if(hosts, is_whole);
  for (const Host* host : hosts) {
    if (is_whole(host)) sibling = host;
    const size_t adapters = connected_adapters(atlas, *host);
    if (adapters >= *usual) continue;
    if (!blind_spots) blind_spots.emplace(atlas);
    const bool unsure = blind_spots->may_hide(*host, *sibling);
    Finding finding{
        .kind = FindingKind::missing_adapters,
        .severity = unsure ? Severity::info : Severity::warning,
        .text = fmt::format("{} has {} where its siblings have {}{}{}", host->name,
                            counted(adapters, "adapter"), *usual,
                            lacking_devices(atlas, *host, *sibling),
                            unsure ? ", unless among those that are silent or have no name" : ""),
        .remedy =
            "Run ibstat on the host, and check the cables. If it is built that way, run: "
            "ibatlas accept HOST",
        .subject = fmt::format("{}/{}", to_lower(host->name), adapters)};
    for (const NodeIndex adapter : host->adapters) {
      finding.places.push_back(atlas.place(atlas.node_at(adapter).guid));
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace

size_t connected_adapters(const Atlas& atlas, const Host& host) {
  size_t count = 0;
  for (const NodeIndex adapter : host.adapters) count += atlas.wiring().of(adapter).empty() ? 0 : 1;
  return count;
}

void check_adapter_counts(const Atlas& atlas, Findings& findings) {
  std::unordered_map<std::string, std::vector<const Host*>> families;
  for (const Host& host : atlas.hosts()) families[family_of(host.name)].push_back(&host);
  std::optional<BlindSpots> blind_spots;  // A healthy fabric never needs them.
  for (const auto& [family, hosts] : families) {
    check_sibling_hosts(atlas, hosts, blind_spots, findings);
  }
}

}  // namespace ibatlas
