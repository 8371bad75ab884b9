#include <algorithm>
#include <memory>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>

#include "topology/diff/event.hpp"
#include "topology/diff/text/incidents.hpp"

namespace ibatlas {

// One link's goings and comings, with no long quiet between them.
struct Bout {
  Cable cable;
  Time first;
  Time last;
  size_t downs = 0;
  bool up = false;
  bool shown = false;
};

namespace {

constexpr size_t kDownsThatFold = 3;
constexpr Duration kQuietEnough = std::chrono::minutes(15);

using BoutPtr = std::shared_ptr<Bout>;
using BoutsByPort = std::unordered_map<PortRef, BoutPtr>;

bool is_ongoing(const Bout& bout, Time now) { return now - bout.last <= kQuietEnough; }

BoutPtr bout_at(const BoutsByPort& bouts, PortRef port, Time now) {
  const auto found = bouts.find(port);
  return found != bouts.end() && is_ongoing(*found->second, now) ? found->second : nullptr;
}

BoutPtr follow_link(BoutsByPort& bouts, const Event& event) {
  const Cable& cable = event.change.links[0];
  const bool down = event.change.kind == ChangeKind::link_removed;
  BoutPtr bout = bout_at(bouts, cable.a.ref(), event.time);
  if (!bout || bout != bout_at(bouts, cable.b.ref(), event.time)) {
    bout = down ? std::make_shared<Bout>(Bout{cable, event.time}) : nullptr;
    for (const PortRef end : {cable.a.ref(), cable.b.ref()}) {
      bouts.erase(end);
      if (bout) bouts.emplace(end, bout);
    }
  }
  if (!bout) return nullptr;
  bout->last = event.time;
  bout->up = !down;
  bout->downs += down ? 1 : 0;
  return bout;
}

// What comes and goes with a switch, or with several adapters of a host, is no story of one link.
std::unordered_set<int64_t> larger_stories(std::span<const Event> events) {
  std::unordered_map<std::string, size_t> lost_adapters;
  for (const Event& event : events) {
    const Change& change = event.change;
    if (change.kind == ChangeKind::node_removed && change.node->host)
      ++lost_adapters[*change.node->host];
  }
  std::unordered_set<int64_t> ids;
  for (const Event& event : events) {
    const Change& change = event.change;
    const bool of_node = change.node && !change.node->port;
    if ((of_node &&
         (change.node->is_switch() || lost_adapters[change.node->host.value_or("")] > 1)) ||
        (change.cause && ids.contains(*change.cause))) {
      ids.insert(change.id);
    }
  }
  return ids;
}

// The bout that each event of one snapshot is a part of, or null.
std::vector<BoutPtr> follow_snapshot(BoutsByPort& bouts, std::span<const Event> events) {
  std::vector<BoutPtr> parts(events.size());
  const std::unordered_set<int64_t> larger = larger_stories(events);
  for (size_t i = 0; i < events.size(); ++i) {
    const Change& change = events[i].change;
    if (larger.contains(change.id)) continue;
    if (change.kind == ChangeKind::link_removed || change.kind == ChangeKind::link_added) {
      parts[i] = follow_link(bouts, events[i]);
    }
  }
  for (size_t i = 0; i < events.size(); ++i) {
    const Change& change = events[i].change;
    const bool echo =
        change.kind == ChangeKind::node_added || change.kind == ChangeKind::node_removed ||
        change.kind == ChangeKind::port_state_changed || change.kind == ChangeKind::lid_changed;
    if (echo && change.attached_to && !larger.contains(change.id)) {
      parts[i] = bout_at(bouts, change.attached_to->ref(), events[i].time);
    }
  }
  return parts;
}

std::vector<std::span<const Event>> split_by_snapshot(const std::vector<Event>& events) {
  std::vector<std::span<const Event>> snapshots;
  for (auto first = events.begin(); first != events.end();) {
    const auto last = std::find_if(
        first, events.end(), [&](const Event& event) { return event.snapshot != first->snapshot; });
    snapshots.emplace_back(first, last);
    first = last;
  }
  return snapshots;
}

std::string past_bout_text(const Bout& bout) {
  return fmt::format("link {} flapped: down {} times in {}, and {} since {}", to_string(bout.cable),
                     bout.downs, format_duration(bout.last - bout.first), bout.up ? "up" : "down",
                     to_the_second(bout.last));
}

std::string live_bout_text(const Bout& bout) {
  return fmt::format("link {} is flapping: down {} times in {}; not shown again until quiet for {}",
                     to_string(bout.cable), bout.downs, format_duration(bout.last - bout.first),
                     format_duration(kQuietEnough));
}

std::string snapshot_log(std::span<const Event> events, const std::vector<BoutPtr>& parts,
                         std::string (*bout_text)(const Bout&), const Style& style) {
  std::vector<const Change*> changes;
  std::vector<Incident> flaps;
  for (size_t i = 0; i < events.size(); ++i) {
    if (style.full || !parts[i] || parts[i]->downs < kDownsThatFold) {
      changes.push_back(&events[i].change);
    } else if (!std::exchange(parts[i]->shown, true)) {
      flaps.push_back({'!', Tone::red, bout_text(*parts[i])});
    }
  }
  const std::string margin = to_the_second(events[0].time) + "Z  ";
  std::string text;
  for (const Incident& each : fold_into_incidents(changes, style.full)) {
    text += incident_text(each, style, margin);
  }
  constexpr size_t kMostFlapLines = 8;
  if (flaps.size() > kMostFlapLines) {
    const size_t more = flaps.size() - kMostFlapLines;
    flaps.resize(kMostFlapLines);
    flaps.back().details.push_back(fmt::format("and {} more like these", more));
  }
  for (const Incident& each : flaps) text += incident_text(each, style, margin);
  return text;
}

}  // namespace

std::string events_text(const std::vector<Event>& events, const Style& style) {
  const auto snapshots = split_by_snapshot(events);
  BoutsByPort bouts;
  std::vector<std::vector<BoutPtr>> parts;
  parts.reserve(snapshots.size());
  for (const auto& snapshot : snapshots) parts.push_back(follow_snapshot(bouts, snapshot));
  std::string text;
  for (size_t i = 0; i < snapshots.size(); ++i) {
    text += snapshot_log(snapshots[i], parts[i], past_bout_text, style);
  }
  return text;
}

std::string LiveLog::text(const std::vector<Event>& events, const Style& style) {
  std::string text;
  for (const auto& snapshot : split_by_snapshot(events)) {
    std::erase_if(bouts_,
                  [&](const auto& entry) { return !is_ongoing(*entry.second, snapshot[0].time); });
    text += snapshot_log(snapshot, follow_snapshot(bouts_, snapshot), live_bout_text, style);
  }
  return text;
}

}  // namespace ibatlas
