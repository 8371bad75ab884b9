#include <algorithm>
#include <map>
#include <random>

#include <gtest/gtest.h>

#include "tests/storage/recorded_fabric.hpp"
#include "topology/model/carry_forward.hpp"

namespace ibatlas::test {
namespace {

using namespace std::chrono_literals;

// History against a plain list of whole snapshots, under random use.
class NaiveHistory : public RecordedFabric {
 protected:
  struct Entry {
    Snapshot snapshot;
    bool imported = false;
    bool pruned = false;
  };
  static constexpr Duration kMaxAge = 15min;

  NaiveHistory() { options.retention.max_age = kMaxAge; }

  size_t below(size_t limit) { return random_() % limit; }

  PortRef any_port(bool on_switch) {
    for (;;) {
      const Node& node =
          std::next(fabric.nodes().begin(), static_cast<long>(below(fabric.nodes().size())))
              ->second;
      // Port 8 of a leaf and the first two of the spine hold the fabric together.
      if (node.is_switch() != on_switch) continue;
      return {node.guid, static_cast<uint8_t>(on_switch ? 3 + below(5) : 1)};
    }
  }

  void disturb() {
    const PortRef adapter = any_port(false);
    const PortRef socket = any_port(true);
    const auto peer = fabric.port(adapter).peer;
    if (adapter == fabric.snapshot().origin) return;
    switch (below(8)) {
      case 0:
        return fabric.unplug(adapter);
      case 1:
        fabric.node(adapter.node).description = "node" + std::to_string(below(99)) + " mlx5_0";
        return;
      case 2:
        fabric.port(adapter).lid = Lid{static_cast<uint16_t>(100 + below(99))};
        return;
      case 3:
        if (!peer) return;
        fabric.unplug(adapter);
        fabric.port(*peer).doubt = Doubt{};
        return;
      case 4:
        fabric.add(NodeType::ca, "new mlx5_0", 1, Guid{random_()});
        return;
      case 5:  // The same GUID with other ports, as after a firmware change.
        if (Node& node = fabric.node(adapter.node); node.ports.size() == 1) {
          node.ports.push_back({.number = 2, .state = PortState::down});
        } else {
          node.ports.pop_back();
        }
        return;
      default:
        fabric.port(socket).doubt.reset();
        fabric.connect(adapter, socket, {below(4) == 0 ? uint8_t{1} : uint8_t{4}, Speed::hdr});
    }
  }

  void record() {
    for (size_t count = below(4); count > 0; --count) disturb();
    const Recorded recorded = must(try_sweep());
    const Snapshot previous = list_.empty() ? Snapshot{} : list_.back().snapshot;
    Snapshot next = carry_forward(previous, cabled_part(fabric, now()));
    ASSERT_EQ(recorded.changed, list_.empty() || !same_fabric_state(previous, next));
    next.id = recorded.snapshot;
    if (recorded.changed) list_.push_back({next});
  }

  // Before everything, or where the oldest part of history has been pruned.
  void import_in_front() {
    const auto oldest = std::ranges::find(list_, false, &Entry::pruned);
    const bool into_hole = oldest != list_.begin() && below(2) == 0;
    const Time time = into_hole ? *oldest->snapshot.time - 1s : *list_[0].snapshot.time - 1h;
    disturb();
    shut_down();
    DumpSeries series;
    series.add("dump", cabled_part(fabric, time));
    Snapshot expected = carry_forward({}, cabled_part(fabric, time));
    expected.id = must(import_dumps(path, series)).at(0).snapshot;
    list_.insert(into_hole ? oldest : list_.begin(), {expected, true});
  }

  void toggle_baseline() {
    const std::string name = "b" + std::to_string(below(3));
    const Entry& entry = list_[below(list_.size())];
    if (baselines_.erase(name) > 0) return must(recorder().remove_baseline(name));
    EXPECT_EQ(recorder().set_baseline(name, *entry.snapshot.id).has_value(), !entry.pruned);
    if (!entry.pruned) baselines_[name] = *entry.snapshot.id;
  }

  void prune() {
    recorder().flush();
    for (size_t index = 0; index + 2 < list_.size(); ++index) {
      Entry& entry = list_[index];
      const bool named = std::ranges::any_of(
          baselines_, [&](const auto& baseline) { return baseline.second == entry.snapshot.id; });
      const bool old = *list_[index + 1].snapshot.time <= now() - kMaxAge;
      if (old && !named && !entry.imported) entry.pruned = true;
    }
  }

  void check_lookups(size_t index) {
    const Entry& entry = list_[index];
    for (const std::string& text :
         {std::to_string(*entry.snapshot.id), to_string(*entry.snapshot.time + 1ms)}) {
      const auto atlas = atlas_at(history(), text);
      if (entry.pruned) {
        EXPECT_EQ(error_kind(atlas), ErrorKind::gone) << text;
        continue;
      }
      EXPECT_TRUE(same_fabric_state(must(atlas)->snapshot(), entry.snapshot)) << text;
      EXPECT_EQ(ref(text).snapshot.links, links_of(entry.snapshot).size()) << text;
    }
  }

  void check_diff(const Entry& from, const Entry& to) {
    if (from.pruned || to.pruned) return;
    const auto in_brief = [](const Diff& diff) {
      std::vector<std::tuple<int64_t, ChangeKind, std::optional<int64_t>, Guid>> brief;
      brief.reserve(diff.changes.size());
      for (const Change& each : diff.changes) {
        brief.emplace_back(each.id, each.kind, each.cause, places_of(each).at(0)->node);
      }
      return brief;
    };
    EXPECT_EQ(in_brief(must(history().diff(ref(*from.snapshot.id), ref(*to.snapshot.id)))),
              in_brief(diff(*make_atlas(from.snapshot), *make_atlas(to.snapshot))));
  }

  void check_port_history() {
    const PortRef port = any_port(true);
    const auto spans = must(history().port_history(port, {.limit = 1000})).items;
    for (const Entry& entry : list_) {
      if (entry.pruned) continue;
      const Time time = *entry.snapshot.time;
      const auto covers = [&](const PortSpan& span) {
        return span.from <= time && time < span.until.value_or(Time::max());
      };
      ASSERT_EQ(std::ranges::count_if(spans, covers), 1);
      const auto& peer = std::ranges::find_if(spans, covers)->peer;
      EXPECT_EQ(peer ? std::optional(peer->ref()) : std::nullopt, entry.snapshot.port(port)->peer);
    }
  }

  void check() {
    std::vector<SnapshotId> kept;
    for (const Entry& entry : list_) {
      if (!entry.pruned) kept.push_back(*entry.snapshot.id);
    }
    ASSERT_EQ(snapshot_ids(), kept);
    for (int count = 0; count < 3; ++count) {
      const size_t index = below(list_.size());
      check_lookups(index);
      check_diff(list_[index], list_[below(list_.size())]);
      if (index > 0) check_diff(list_[index - 1], list_[index]);
    }
    check_port_history();
  }

  std::mt19937_64 random_{seed()};
  std::vector<Entry> list_;
  std::map<std::string, SnapshotId> baselines_;
};

TEST_F(NaiveHistory, AgreesThroughSweepsImportsBaselinesPruningAndRestarts) {
  record();
  for (int step = 0; step < 120 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    const size_t choice = below(20);
    if (choice == 0 && step > 40) import_in_front();
    if (choice == 1) start();
    if (choice == 2 || choice == 3) toggle_baseline();
    if (choice > 3) record();
    prune();
    check();
  }
  EXPECT_TRUE(std::ranges::any_of(list_, &Entry::pruned));
}

}  // namespace
}  // namespace ibatlas::test
