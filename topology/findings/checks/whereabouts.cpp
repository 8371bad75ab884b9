#include "topology/findings/checks/checks.hpp"

namespace ibatlas {

std::vector<Place> whereabouts(const Atlas& atlas, const Node& node) {
  if (!node.is_switch()) {
    for (const Port& port : node.ports) {
      if (port.peer) return {atlas.place(PortRef{node.guid, port.number}), atlas.place(*port.peer)};
    }
  }
  return {atlas.place(node.guid)};
}

std::string whereabouts_text(const std::vector<Place>& places) {
  return (places[0].is_switch() ? "switch " : "") + to_string(places[0]) +
         (places.size() > 1 ? " on " + to_string(places[1]) : "");
}

}  // namespace ibatlas
