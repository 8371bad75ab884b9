#include "topology/findings/checks/checks.hpp"
#include "topology/findings/past/notes.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

constexpr std::string_view kRatePrefix = "rate/";

std::string rate_key(PortRef a, PortRef b) { return std::string(kRatePrefix) + link_key(a, b); }
std::string rate_key(const Cable& cable) { return rate_key(cable.a.ref(), cable.b.ref()); }

std::optional<PortRef> parse_port_key(std::string_view text) {
  const size_t colon = text.find(':');
  const auto guid = parse_guid(text.substr(0, colon));
  const auto port = parse_integer<uint8_t>(text.substr(colon + 1));
  return guid && port ? std::optional(PortRef{*guid, *port}) : std::nullopt;
}

// The link that a key names, if those two ports are still joined.
std::optional<Link> link_of_key(const Snapshot& snapshot, std::string_view key) {
  key.remove_prefix(kRatePrefix.size());
  const size_t dash = key.find('-');
  const auto a = parse_port_key(key.substr(0, dash));
  const auto link = a ? link_at(snapshot, *a) : std::nullopt;
  return link && link->b == parse_port_key(key.substr(dash + 1)) ? link : std::nullopt;
}

LinkRate best_rate(const Notebook& notebook, const Cable& cable) {
  const std::string* note = notebook.find(rate_key(cable));
  const auto noted = note ? parse_link_rate(split_fields(*note, 1)[0]) : std::nullopt;
  return noted && is_slower(cable.rate, *noted) ? *noted : cable.rate;
}

void copy_note(Notebook& notebook, const std::string& from, const std::string& to) {
  if (const std::string* note = notebook.find(from)) notebook.set(to, *note);
}

}  // namespace

void note_rates(Notebook& notebook, const Atlas& atlas, const std::vector<Change>& changes,
                Time now) {
  const auto note = [&](const Cable& cable, const LinkRate& best) {
    if (!best.empty())
      notebook.set(rate_key(cable), join_fields({rate_label(best), time_field(now)}));
  };
  for (const Change& change : changes) {
    if (change.kind == ChangeKind::link_removed) {
      note(change.links[0], best_rate(notebook, change.links[0]));
    }
    // A cable takes its best rate with it when it is moved.
    for (size_t i = 0; i < change.previous_links.size(); ++i) {
      const LinkRate best = best_rate(notebook, change.previous_links[i]);
      if (is_slower(change.links[i].rate, best)) note(change.links[i], best);
    }
    // Also when the move took longer than a sweep, or the card on it was replaced.
    if (change.kind == ChangeKind::link_added && change.previous_peer) {
      const Cable& cable = change.links[0];
      copy_note(notebook, rate_key(cable.a.ref(), change.previous_peer->ref()), rate_key(cable));
    }
    if (change.kind != ChangeKind::node_replaced) continue;
    for (const Port& port : atlas.snapshot().node(change.node->node)->ports) {
      if (!port.peer) continue;
      copy_note(notebook, rate_key({change.previous_node->node, port.number}, *port.peer),
                rate_key({change.node->node, port.number}, *port.peer));
    }
  }
}

void recall_rates(Notebook& notebook, const Atlas& atlas, Time now,
                  std::vector<Finding>& findings) {
  for (const auto& [key, note] : notebook.starting_with(kRatePrefix)) {
    const auto fields = split_fields(note, 2);
    const auto best = parse_link_rate(fields[0]);
    const auto link = best ? link_of_key(atlas.snapshot(), key) : std::nullopt;
    if (!link) {
      if (now - parse_time_field(fields[1]) > kLongestAbsence) notebook.erase(key);
    } else if (is_slower(link->rate, *best)) {
      findings.push_back(slow_link_finding(atlas, *link, *best, "it has run at"));
    } else if (!link->rate.empty()) {
      notebook.erase(key);
    }
  }
}

void forget_rate(Notebook& notebook, const Link& link) { notebook.erase(rate_key(link.a, link.b)); }

}  // namespace ibatlas
