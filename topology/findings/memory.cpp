#include "topology/findings/memory.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "topology/findings/checks/checks.hpp"
#include "topology/findings/past/notes.hpp"
#include "topology/findings/storms.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

using KeySet = std::unordered_set<std::string>;

// Both are followed by a finding's key. The first holds when the finding began; the second when it
// last ended, or nothing while it lasts.
const std::string kSincePrefix = "since/";
const std::string kAcceptedPrefix = "accepted/";

constexpr Duration kTimeToBeNamed = std::chrono::minutes(10);
constexpr Duration kTimeToBecomeActive = std::chrono::minutes(1);
// An accepted silence covers whatever is silent on that port, so it must not outlive that thing.
constexpr Duration kLongestAcceptedQuiet = std::chrono::minutes(1);

bool is_about_description(FindingKind kind) {
  return kind == FindingKind::factory_description || kind == FindingKind::duplicate_description;
}

// How long a finding is an ordinary part of starting up.
Duration grace_for(FindingKind kind) {
  if (is_about_description(kind)) return kTimeToBeNamed;
  return kind == FindingKind::stuck_in_init ? kTimeToBecomeActive : Duration::zero();
}

// A matter of how the fabric is built, on which its owner has the last word.
bool can_be_intended(FindingKind kind) {
  return kind == FindingKind::slow_link || kind == FindingKind::missing_uplinks ||
         kind == FindingKind::missing_adapters || kind == FindingKind::wrong_rail ||
         kind == FindingKind::loopback_cable;
}

// Forgets, or starts to forget, the notes about findings that have ended.
void close_ended(Notebook& notebook, const KeySet& current, Time now) {
  for (const auto& [key, note] : notebook.starting_with(kSincePrefix)) {
    if (!current.contains(key.substr(kSincePrefix.size()))) notebook.erase(key);
  }
  for (const auto& [key, ended] : notebook.starting_with(kAcceptedPrefix)) {
    const std::string finding = key.substr(kAcceptedPrefix.size());
    const bool silence = finding.starts_with(to_string(FindingKind::silent_neighbour));
    if (!ended.empty() &&
        now - parse_time_field(ended) > (silence ? kLongestAcceptedQuiet : kLongestAbsence)) {
      notebook.erase(key);
    } else if (current.contains(finding)) {
      notebook.set(key, "");
    } else if (ended.empty()) {
      notebook.set(key, time_field(now));
    }
  }
}

// Drops the acceptances of findings whose subject is `subject`, a slash, and an outgrown value.
void end_acceptances(Notebook& notebook, FindingKind kind, const std::string& subject,
                     const std::function<bool(const std::string&)>& is_outgrown) {
  const std::string prefix =
      kAcceptedPrefix + finding_key({.kind = kind, .subject = subject}) + '/';
  for (const auto& [key, note] : notebook.starting_with(prefix)) {
    if (is_outgrown(key.substr(prefix.size()))) notebook.erase(key);
  }
}

// Once a link, a leaf or a host has done better, what was accepted for it is a fault again.
void end_outgrown_acceptances(Notebook& notebook, const Atlas& atlas, const Cable& cable) {
  end_acceptances(notebook, FindingKind::slow_link, link_key(cable.a.ref(), cable.b.ref()),
                  [&](const std::string& value) {
                    const auto accepted = parse_link_rate(value);
                    return !accepted || is_slower(*accepted, cable.rate);
                  });
  for (const Place& end : {cable.a, cable.b}) {
    end_acceptances(notebook, FindingKind::missing_uplinks, to_string(end.node),
                    [&](const std::string& value) {
                      return parse_integer<size_t>(value) < count_uplinks(atlas, end.node);
                    });
    if (!end.host) continue;
    end_acceptances(notebook, FindingKind::missing_adapters, to_lower(*end.host),
                    [&](const std::string& value) {
                      const Host* host = atlas.find_host(*end.host);
                      return host &&
                             parse_integer<size_t>(value) < connected_adapters(atlas, *host);
                    });
  }
}

Time first_seen(Notebook& notebook, const std::string& key, Time now) {
  if (const std::string* note = notebook.find(kSincePrefix + key)) return parse_time_field(*note);
  notebook.set(kSincePrefix + key, time_field(now));
  return now;
}

}  // namespace

FabricMemory::FabricMemory(std::map<std::string, std::string> stored)
    : notebook_(std::move(stored)), names_(noted_names(notebook_)) {}

void FabricMemory::remember_names(const Snapshot& previous, const Snapshot& next, Time now) {
  if (note_names(notebook_, previous, next, now)) names_ = noted_names(notebook_);
}

void FabricMemory::observe(const Atlas& atlas, const std::vector<Change>& changes, Time now) {
  note_rates(notebook_, atlas, changes, now);
  note_flaps(notebook_, atlas, changes, now);
  note_missing_switches(notebook_, atlas, changes, now);
  for (const Change& change : changes) {
    if (change.kind != ChangeKind::link_upgraded && change.kind != ChangeKind::link_added) continue;
    end_outgrown_acceptances(notebook_, atlas, change.links[0]);
  }
}

std::vector<Finding> FabricMemory::all_findings(const Atlas& atlas, Time now,
                                                std::vector<Finding> others) {
  // A link's own past is better evidence than its likes, so that finding comes first and is kept.
  std::vector<Finding> findings;
  recall_rates(notebook_, atlas, now, findings);
  check_everything(atlas, findings);
  std::ranges::move(others, std::back_inserter(findings));
  recall_missing_switches(notebook_, atlas, findings);
  next_review_ = recall_flaps(notebook_, now, findings);
  return findings;
}

std::vector<Finding> FabricMemory::review(const Atlas& atlas, Time now,
                                          std::vector<Finding> others) {
  std::vector<Finding> candidates = all_findings(atlas, now, std::move(others));
  KeySet current;
  std::erase_if(candidates, [&](const Finding& finding) {
    return !current.insert(finding_key(finding)).second;
  });
  close_ended(notebook_, current, now);

  std::vector<Finding> findings;
  for (Finding& finding : candidates) {
    const std::string key = finding_key(finding);
    if (notebook_.find(kAcceptedPrefix + key)) continue;
    if (!finding.since) finding.since = first_seen(notebook_, key, now);
    const Duration grace = grace_for(finding.kind);
    if (const Time due = *finding.since + grace; grace > Duration::zero() && now < due) {
      next_review_ = std::min(next_review_.value_or(due), due);
      if (is_about_description(finding.kind)) continue;
      finding.severity = Severity::info;
    }
    findings.push_back(std::move(finding));
  }
  fold_storms(findings);
  sort_findings(findings);
  return findings;
}

size_t FabricMemory::accept(const Atlas& atlas, Guid node, std::optional<uint8_t> port, Time now) {
  forget_flaps(notebook_, node, port);
  forget_missing_switches(notebook_, node, port);
  const Node* owner = atlas.snapshot().node(node);
  if (!owner) return 0;
  const auto accept_finding = [&](const Finding& finding) {
    notebook_.set(kAcceptedPrefix + finding_key(finding), "");
  };
  size_t links = 0;
  for (const Port& each : owner->ports) {
    if (port && each.number != *port) continue;
    const PortRef end{node, each.number};
    if (const auto link = link_at(atlas.snapshot(), end)) {
      forget_rate(notebook_, *link);
      ++links;
    }
    if (!each.doubt) continue;
    // Once what was behind it is forgotten, the end that answers is a port with a silent peer.
    for (const PortRef silent : {end, each.peer.value_or(end)}) {
      accept_finding({.kind = FindingKind::silent_neighbour, .places = {atlas.place(silent)}});
    }
  }
  for (const Finding& finding : all_findings(atlas, now, {})) {
    // Accepting a link that is there says nothing about the links that are not.
    const bool of_whole_node = !finding.places.empty() && !finding.places[0].port;
    if (of_whole_node && port && links > 0) continue;
    if (can_be_intended(finding.kind) && names_port(finding.places, node, port))
      accept_finding(finding);
  }
  return links;
}

}  // namespace ibatlas
