// A link flaps if it keeps going down for no reason that we can see. These are reasons: all of a
// host's adapters went together, an adapter stayed away for as long as a boot takes or came back
// without its name, or a switch went with all of its links.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "topology/findings/past/notes.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

constexpr std::string_view kFlapPrefix = "flap/";
constexpr unsigned kDownsOfAFlap = 3;
constexpr Duration kSteadyAfter = std::chrono::hours(1);
constexpr Duration kShortestBoot = std::chrono::minutes(3);

struct FlapNote {
  enum Phase : char { up = 'u', down = 'd', rebooting = 'r' };

  unsigned downs = 0;
  Time first;
  Time last;  // Of the latest down.
  Phase phase = up;
  std::string ends;  // A places_field, which is seldom needed and so is left unread.
};

FlapNote parse_flap_note(std::string_view note) {
  const auto fields = split_fields(note, 5);
  return {parse_integer<unsigned>(fields[0]).value_or(0), parse_time_field(fields[1]),
          parse_time_field(fields[2]),
          fields[3] == "d"   ? FlapNote::down
          : fields[3] == "r" ? FlapNote::rebooting
                             : FlapNote::up,
          std::string(fields[4])};
}

void write_flap_note(Notebook& notebook, const std::string& key, const FlapNote& note) {
  notebook.set(key, join_fields({std::to_string(note.downs), time_field(note.first),
                                 time_field(note.last), std::string(1, note.phase), note.ends}));
}

std::string host_flap_prefix(const std::string& host) {
  return fmt::format("{}{}/", kFlapPrefix, to_lower(host));
}

std::string flap_key(const Cable& cable) {
  return host_flap_prefix(cable.a.host.value_or("")) + link_key(cable.a.ref(), cable.b.ref());
}

void note_down(Notebook& notebook, const Cable& cable, Time now) {
  const std::string key = flap_key(cable);
  const std::string* stored = notebook.find(key);
  FlapNote note = stored ? parse_flap_note(*stored) : FlapNote{};
  if (note.downs == 0 || now - note.last >= kSteadyAfter) note = {.first = now};
  write_flap_note(
      notebook, key,
      {note.downs + 1, note.first, now, FlapNote::down, places_field({cable.a, cable.b})});
}

void note_up(Notebook& notebook, const Atlas& atlas, const Cable& cable, Time now) {
  const std::string key = flap_key(cable);
  const std::string* stored = notebook.find(key);
  if (!stored) return;
  FlapNote note = parse_flap_note(*stored);
  const Node& node = *atlas.snapshot().node(cable.a.node);
  const bool lost_name = cable.a.host && node.description &&
                         is_factory_description(*node.description) &&
                         !atlas.naming()->name_map.contains(node.guid);
  const bool booted = !node.is_switch() && (lost_name || now - note.last >= kShortestBoot);
  if (booted && note.phase == FlapNote::down && note.downs > 0) --note.downs;
  note.phase = FlapNote::up;
  if (note.downs == 0) {
    notebook.erase(key);
  } else {
    write_flap_note(notebook, key, note);
  }
}

// The host has no adapter left. They need not all have gone in the same sweep.
void excuse_reboot(Notebook& notebook, const std::string& host) {
  auto notes = notebook.starting_with(host_flap_prefix(host));
  std::erase_if(notes, [](const Notebook::Entry& entry) {
    return parse_flap_note(entry.second).phase == FlapNote::up;
  });
  if (notes.size() < 2) return;
  for (const auto& [key, stored] : notes) {
    FlapNote note = parse_flap_note(stored);
    if (note.phase == FlapNote::down && note.downs > 0) --note.downs;
    note.phase = FlapNote::rebooting;
    write_flap_note(notebook, key, note);
  }
}

// The removed links that were not simply taken along by a switch.
std::vector<const Cable*> fallen_links(const Snapshot& snapshot,
                                       const std::vector<Change>& changes) {
  std::vector<const Cable*> fallen;
  std::map<Guid, std::vector<const Cable*>> to_lost_switch;
  for (const Change& change : changes) {
    if (change.kind != ChangeKind::link_removed) continue;
    const Cable& cable = change.links[0];
    const bool a_stays = snapshot.node(cable.a.node) != nullptr;
    const bool b_stays = snapshot.node(cable.b.node) != nullptr;
    if (!a_stays && !b_stays) continue;
    const Place& lost = a_stays ? cable.b : cable.a;
    (a_stays != b_stays && lost.is_switch() ? to_lost_switch[lost.node] : fallen).push_back(&cable);
  }
  // A switch with a single uplink goes whenever that does.
  for (const auto& [guid, cables] : to_lost_switch) {
    if (cables.size() == 1) fallen.push_back(cables[0]);
  }
  return fallen;
}

bool is_symptom_of_flap(const Finding& finding, const std::vector<Place>& ends, bool down) {
  if (finding.places.empty()) return false;
  const Place& place = finding.places[0];
  switch (finding.kind) {
    case FindingKind::missing_adapters:
      return down && place.host == ends[0].host;
    case FindingKind::missing_uplinks:
      return down && ends[0].is_switch() && names_port(ends, place.node, std::nullopt);
    case FindingKind::switch_missing:
      return names_port(ends, place.node, std::nullopt);
    case FindingKind::stuck_in_init:
      return names_port(ends, place.node, place.port);
    default:
      return false;
  }
}

}  // namespace

void note_flaps(Notebook& notebook, const Atlas& atlas, const std::vector<Change>& changes,
                Time now) {
  std::set<std::string> hosts;
  for (const Cable* cable : fallen_links(atlas.snapshot(), changes)) {
    note_down(notebook, *cable, now);
    if (cable->a.host) hosts.insert(*cable->a.host);
  }
  for (const std::string& host : hosts) {
    if (!atlas.find_host(host)) excuse_reboot(notebook, host);
  }
  for (const Change& change : changes) {
    if (change.kind == ChangeKind::link_added) note_up(notebook, atlas, change.links[0], now);
  }
}

std::optional<Time> recall_flaps(Notebook& notebook, Time now, std::vector<Finding>& findings) {
  std::optional<Time> first_end;
  std::vector<Finding> flapping;
  for (const auto& [key, stored] : notebook.starting_with(kFlapPrefix)) {
    const FlapNote note = parse_flap_note(stored);
    const Time end = note.last + kSteadyAfter;
    if (end <= now) notebook.erase(key);
    if (end <= now || note.downs < kDownsOfAFlap) continue;
    const std::vector<Place> ends = parse_places_field(note.ends);
    if (ends.size() != 2) continue;
    const bool down = note.phase != FlapNote::up;
    std::erase_if(findings,
                  [&](const Finding& each) { return is_symptom_of_flap(each, ends, down); });
    flapping.push_back({.kind = FindingKind::link_flapping,
                        .text = fmt::format("link {} is flapping: it has gone down {} times",
                                            to_string(Cable{ends[0], ends[1]}), note.downs),
                        .remedy = "Reseat or replace the cable, and disable the port until then: "
                                  "each flap makes the subnet manager reroute.",
                        .places = ends,
                        .since = note.first});
    first_end = std::min(first_end.value_or(end), end);
  }
  findings.insert(findings.begin(), flapping.begin(), flapping.end());
  return first_end;
}

void forget_flaps(Notebook& notebook, Guid node, std::optional<uint8_t> port) {
  for (const auto& [key, stored] : notebook.starting_with(kFlapPrefix)) {
    if (names_port(parse_places_field(parse_flap_note(stored).ends), node, port))
      notebook.erase(key);
  }
}

}  // namespace ibatlas
