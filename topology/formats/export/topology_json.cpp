#include "topology/formats/export/topology_json.hpp"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include "topology/formats/export/json_writer.hpp"
#include "topology/formats/export/passes.hpp"
#include "topology/formats/json_values.hpp"

namespace ibatlas {
namespace {

void write_end_fields(JsonWriter& json, const Atlas& atlas, PortRef end) {
  json.key("node_guid").value(end.node);
  json.key("port").value(end.port);
  json.key("name").value(atlas.name(end.node));
}

void write_end(JsonWriter& json, const Atlas& atlas, std::optional<PortRef> end) {
  if (!end) return json.null();
  json.open('{');
  write_end_fields(json, atlas, *end);
  json.close('}');
}

void write_doubt(JsonWriter& json, const std::optional<Doubt>& doubt) {
  json.key("unknown");
  if (!doubt) return json.null();
  json.open('{');
  json.key("reason").value(to_string(doubt->reason));
  json.key("since").value(doubt->since);
  json.close('}');
}

void write_presence(JsonWriter& json, const std::optional<Doubt>& doubt) {
  json.key("presence").value(std::string_view(doubt ? "unknown" : "present"));
  write_doubt(json, doubt);
}

std::string width_name(uint8_t lanes) { return std::to_string(lanes) + 'x'; }

void write_rate(JsonWriter& json, const LinkRate& rate) {
  json.key("width");
  rate.lanes() == 0 ? json.null() : json.value(width_name(rate.lanes()));
  json.key("speed");
  rate.speed_label().empty() ? json.null() : json.value(rate.speed_label());
}

void write_widths(JsonWriter& json, WidthSet widths) {
  json.open('[');
  for (const uint8_t lanes : {1, 2, 4, 8, 12}) {
    if (widths.has(lanes)) json.value(width_name(lanes));
  }
  json.close(']');
}

void write_speeds(JsonWriter& json, SpeedSet speeds) {
  json.open('[');
  for (auto code = static_cast<uint8_t>(Speed::sdr); code <= static_cast<uint8_t>(Speed::xdr);
       ++code) {
    if (speeds.has(Speed{code})) json.value(to_string(Speed{code}));
  }
  json.close(']');
}

void write_ability(JsonWriter& json, const std::optional<PortAbility>& ability) {
  if (!ability) return json.null();
  json.open('{');
  write_widths(json.key("widths_supported"), ability->widths_supported);
  write_widths(json.key("widths_enabled"), ability->widths_enabled);
  write_speeds(json.key("speeds_supported"), ability->speeds_supported);
  write_speeds(json.key("speeds_enabled"), ability->speeds_enabled);
  json.close('}');
}

void write_port(JsonWriter& json, const Atlas& atlas, const Port& port) {
  json.open('{');
  json.key("number").value(port.number);
  json.key("guid").value(port.guid);
  json.key("lid").value(port.lid);
  json.key("lmc").value(port.lmc);
  json.key("state").name(port.state);
  json.key("disabled").value(port.disabled);
  json.key("stale").value(port.stale);
  write_rate(json, port.rate);
  json.key("mtu_bytes").value(port.mtu_bytes);
  write_ability(json.key("ability"), port.ability);
  write_end(json.key("peer"), atlas, port.peer);
  write_doubt(json, port.doubt);
  json.close('}');
}

void write_description(JsonWriter& json, const std::optional<std::string>& description) {
  json.key("description").value(description);
  if (!description || utf8::is_valid(description->begin(), description->end())) return;
  std::string digits;
  for (const char c : *description) digits += fmt::format("{:02x}", static_cast<uint8_t>(c));
  json.key("description_hex").value(digits);
}

void append_node_json(std::string& out, const Atlas& atlas, const Node& node) {
  JsonWriter json(out);
  json.open('{');
  json.key("guid").value(node.guid);
  json.key("type").value(to_string(node.type));
  json.key("name").value(atlas.name(node));
  write_description(json, node.description);
  json.key("host").value(atlas.host(node));
  write_presence(json, node.doubt);
  json.key("stale").value(node.stale);
  json.key("system_guid").value(node.system_guid);
  json.key("vendor_id").value(node.vendor_id);
  json.key("device_id").value(node.device_id);
  json.key("enhanced_port0").value(node.enhanced_port0);
  json.key("ports").open('[');
  for (const Port& port : node.ports) {
    if (port.number != 0) write_port(json, atlas, port);
  }
  if (const Port* management = node.is_switch() ? node.port(0) : nullptr) {
    write_port(json, atlas, *management);
  }
  json.close(']');
  json.close('}');
}

void append_link_json(std::string& out, const Atlas& atlas, const Link& link) {
  JsonWriter json(out);
  json.open('{');
  write_end(json.key("a"), atlas, link.a);
  write_end(json.key("b"), atlas, link.b);
  write_rate(json, link.rate);
  json.key("rate_gbps").value(link.rate.gbps());
  json.key("data_rate_gbps").value(link.rate.data_gbps());
  write_presence(json, link.doubt);
  json.close('}');
}

void write_managers(JsonWriter& json, const Atlas& atlas) {
  if (!atlas.snapshot().managers) return json.null();
  json.open('[');
  for (const SubnetManager& manager : *atlas.snapshot().managers) {
    json.open('{');
    write_end_fields(json, atlas, manager.port);
    json.key("state").name(manager.state);
    json.key("priority").value(manager.priority);
    json.close('}');
  }
  json.close(']');
}

// Up to the opening of the list of nodes.
std::string topology_json_start(const Atlas& atlas, bool clamped) {
  const Snapshot& snapshot = atlas.snapshot();
  Json header = snapshot_json(snapshot);
  if (clamped) header["clamped"] = true;
  std::string out = "{\"snapshot\":" + dump_json(header) + ",\n";
  JsonWriter json(out);
  write_end(json.key("origin"), atlas, snapshot.origin);
  write_managers(json.key("subnet_managers"), atlas);
  json.key("duplicate_guids").open('[');
  for (const DuplicateGuid& duplicate : snapshot.duplicates) {
    json.open('{');
    json.key("guid").value(duplicate.guid);
    json.key("places").open('[');
    for (const PortRef place : duplicate.places) write_end(json, atlas, place);
    json.close(']');
    json.close('}');
  }
  json.close(']');
  return out + ",\n\"nodes\":[";
}

}  // namespace

Json snapshot_json(const Snapshot& snapshot) {
  return {{"id", snapshot.id}, {"time", snapshot.time}, {"complete", snapshot.complete}};
}

Json node_json(const Atlas& atlas, const Node& node) {
  std::string text;
  append_node_json(text, atlas, node);
  return Json::parse(text);
}

Json link_json(const Atlas& atlas, const Link& link) {
  std::string text;
  append_link_json(text, atlas, link);
  return Json::parse(text);
}

TextStream topology_json_stream(AtlasPtr atlas, bool clamped) {
  // One item a line, for grep and diff.
  const auto nodes = [separator = "\n"](std::string& out, const Atlas& names,
                                        const Node& node) mutable {
    out += std::exchange(separator, ",\n");
    append_node_json(out, names, node);
  };
  const auto links = [separator = "\n"](std::string& out, const Atlas& names,
                                        const Node& node) mutable {
    for (const Port& port : node.ports) {
      const PortRef end{node.guid, port.number};
      if (!port.peer || *port.peer < end) continue;
      out += std::exchange(separator, ",\n");
      append_link_json(out, names, *link_at(names.snapshot(), end));
    }
  };
  std::vector<Pass> passes{
      {topology_json_start(*atlas, clamped), nodes}, {"],\n\"links\":[", links}, {"]}\n"}};
  return stream_passes(std::move(atlas), std::move(passes));
}

}  // namespace ibatlas
