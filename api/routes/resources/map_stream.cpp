#include "api/routes/resources/map_stream.hpp"

#include <iterator>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "topology/formats/json_values.hpp"

namespace ibatlas {
namespace {

// Goes through the nodes twice: once for themselves, and once for their links.
class MapWriter {
 public:
  MapWriter(AtlasPtr atlas, const Json& snapshot)
      : atlas_(std::move(atlas)), snapshot_(dump_json(snapshot)) {}

  bool operator()(std::string& out) {
    const size_t count = atlas_->snapshot().nodes.size();
    if (step_ == 0) {
      out +=
          fmt::format(R"({{"snapshot":{},"tiered":{},"nodes":[)", snapshot_, atlas_->has_tiers());
    }
    if (step_ == count) out += R"(],"links":[)";
    if (step_ == 2 * count) {
      out += "]}\n";
      return false;
    }
    step_ < count ? write_node(out, atlas_->node_at(step_)) : write_links(out, step_ - count);
    ++step_;
    return true;
  }

 private:
  static constexpr size_t kLeftOut = SIZE_MAX;

  void write_node(std::string& out, const Node& node) {
    if (is_aggregation_node(node)) return positions_.push_back(kLeftOut);
    Json json;
    json["guid"] = node.guid;
    json["name"] = atlas_->name(node);
    json["type"] = to_string(node.type);
    json["host"] = atlas_->host(node);
    add_position(json, *atlas_, node.guid);
    json["presence"] = node.doubt ? "unknown" : "present";
    if (nodes_ > 0) out += ',';
    out += dump_json(json);
    positions_.push_back(nodes_++);
  }

  void write_links(std::string& out, size_t index) {
    for (const Wire& wire : atlas_->wiring().of(index)) {
      const Port& port = *wire.port;
      const PortRef end{atlas_->node_at(index).guid, port.number};
      if (*port.peer < end || positions_[index] == kLeftOut || positions_[wire.peer] == kLeftOut) {
        continue;
      }
      const std::optional<double> gbps = link_at(atlas_->snapshot(), end)->rate.gbps();
      fmt::format_to(std::back_inserter(out), R"({}[{},{},{},{},{},"{}"])", links_++ > 0 ? "," : "",
                     positions_[index], port.number, positions_[wire.peer], port.peer->port,
                     gbps ? fmt::to_string(*gbps) : "null", port.doubt ? "unknown" : "present");
    }
  }

  AtlasPtr atlas_;
  std::string snapshot_;
  std::vector<size_t> positions_;  // In the list that is written, by position in the snapshot.
  size_t step_ = 0;
  size_t nodes_ = 0;
  size_t links_ = 0;
};

}  // namespace

TextStream map_stream(AtlasPtr atlas, const Json& snapshot) {
  return MapWriter(std::move(atlas), snapshot);
}

void add_position(Json& json, const Atlas& atlas, Guid node) {
  const Chassis* chassis = atlas.chassis_of(node);
  json["tier"] = atlas.tier(node);
  json["chassis"] = chassis ? Json(chassis->name) : Json();
}

}  // namespace ibatlas
