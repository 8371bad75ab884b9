#include "topology/formats/dump/align.hpp"

#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/environment.hpp"
#include "tests/topology/formats/samples.hpp"
#include "topology/diff/diff.hpp"
#include "topology/model/fabric_draft.hpp"

namespace ibatlas::test {
namespace {

using KindNames = std::set<std::string>;

KindNames kinds_between(const Snapshot& from, const Snapshot& to, const NameMap& names = {}) {
  const SnapshotPair pair = make_comparable(std::make_shared<const Snapshot>(from),
                                            std::make_shared<const Snapshot>(to), names);
  KindNames kinds;
  for (const Change& change : diff(Atlas(pair.from), Atlas(pair.to)).changes)
    kinds.emplace(to_string(change.kind));
  return kinds;
}

// Two leaves under a spine; the storage server has a port on each leaf.
FabricDraft fabric_with_dual_port_adapter() {
  FabricDraft draft;
  const Guid spine = draft.add_switch("spine", 3);
  const Guid store = draft.add_adapter("store mlx4_0", 2);
  for (const uint8_t side : {1, 2}) {
    const Guid leaf = draft.add_switch(fmt::format("leaf-{}", side), 4);
    draft.connect({leaf, 1}, {draft.add_adapter(fmt::format("node{} mlx4_0", side), 2), 1},
                  {4, Speed::fdr10});
    draft.connect({leaf, 2}, {store, side}, {4, Speed::fdr10});
    draft.connect({leaf, 4}, {spine, side}, {4, Speed::fdr10});
  }
  return draft;
}

std::string ports_report_of(const Snapshot& snapshot) {
  const auto end_text = [&](PortRef ref) {
    const Node& node = *snapshot.node(ref.node);
    const Port& address = *node.address_port(ref.port);
    return fmt::format("{} {:5} {:2} {}", node.is_switch() ? "SW" : "CA", address.lid->value,
                       ref.port, to_string(*address.guid));
  };
  std::string text;
  for (const NodePtr& node : snapshot.nodes) {
    for (uint8_t number = node->port_count(); number > 0; --number) {
      const Port& port = *node->port(number);
      if (port.peer) {
        text += fmt::format("{} 4x {} - {} ( '{}' - '{}' )\n", end_text({node->guid, number}),
                            port.rate.speed_label(), end_text(*port.peer), *node->description,
                            *snapshot.node(port.peer->node)->description);
      } else if (node->is_switch()) {
        text +=
            fmt::format("{} 4x SDR     '{}'\n", end_text({node->guid, number}), *node->description);
      }
    }
  }
  return text;
}

TEST(Align, EveryFormOfOneFabricHasAnEmptyDiff) {
  const Snapshot swept = fabric_with_dual_port_adapter().snapshot();
  const std::vector<Snapshot> forms{swept, fabric_of(exported(swept, ExportFormat::ibnetdiscover)),
                                    fabric_of(ports_report_of(swept))};
  ASSERT_EQ(forms.back().nodes.size(), swept.nodes.size() + 1);
  for (const Snapshot& from : forms) {
    for (const Snapshot& to : forms) EXPECT_EQ(kinds_between(from, to), KindNames{});
  }
  EXPECT_EQ(kinds_between(fabric_of(kBaseDump), fabric_of(kBasePortsReport)), KindNames{});
  EXPECT_FALSE(align_with(swept, forms[2]));
}

TEST(Align, APortsReportStillShowsWhatChanged) {
  FabricDraft draft = fabric_with_dual_port_adapter();
  const Snapshot before = fabric_of(exported(draft.snapshot(), ExportFormat::ibnetdiscover));
  draft.connect(draft.at("node1 mlx4_0", 2), draft.at("leaf-2", 3), {4, Speed::fdr10});
  const Snapshot after = fabric_of(ports_report_of(draft.snapshot()));

  EXPECT_EQ(kinds_between(before, after), KindNames{"link_added"});
  EXPECT_EQ(kinds_between(after, before), KindNames{"link_removed"});
}

TEST(Align, BlankedOrMappedDescriptionsAreNoRenames) {
  FabricDraft draft(fabric_of(kBaseDump));
  draft.node(kNodeB).description = "n\u00f6de\n";
  const Snapshot mapped =
      fabric_of(replaced(replaced(kBaseDump, "leaf-1", "rack7"), "node-b mlx5_0", "n  de "));

  EXPECT_EQ(kinds_between(draft.snapshot(), mapped, {{kLeaf, "rack7"}}), KindNames{});
  EXPECT_EQ(kinds_between(draft.snapshot(), mapped), KindNames{"node_renamed"});
}

void expect_no_cut_claims_anything(const Snapshot& whole, const std::string& text, size_t step) {
  size_t incomplete = 0;
  for (size_t size = text.size() - 1 - seed() % step; size > step; size -= step) {
    const Result<Dump> cut = read_dump(text.substr(0, size), "cut");
    if (!cut) {
      // Nothing can be said before the first node's line is whole.
      ASSERT_LT(size, text.size() / 5) << cut.error().message;
      continue;
    }
    incomplete += cut->snapshot.complete ? 0 : 1;
    ASSERT_THAT(kinds_between(whole, cut->snapshot),
                testing::IsSubsetOf({"node_unknown", "link_unknown"}))
        << text.substr(0, size);
    ASSERT_THAT(kinds_between(cut->snapshot, whole),
                testing::IsSubsetOf({"node_recovered", "link_recovered"}))
        << text.substr(0, size);
  }
  EXPECT_GT(incomplete, text.size() / step / 2);
}

TEST(CutOffDump, NeverDiffsAsRemovalsOrAdditions) {
  const Snapshot whole = fabric_with_dual_port_adapter().snapshot();
  expect_no_cut_claims_anything(whole, exported(whole, ExportFormat::ibnetdiscover), 7);
}

TEST(CutOffDump, NorDoesAPortsReportOrJson) {
  const Snapshot whole = fabric_with_dual_port_adapter().snapshot();
  expect_no_cut_claims_anything(whole, ports_report_of(whole), 11);
  expect_no_cut_claims_anything(whole, exported(whole, ExportFormat::json), 151);
}

TEST(CutOffDump, StillProvesARemovalThatItShows) {
  const std::string_view line =
      "[2]\t\"H-0000000000000300\"[1](301) \t\t# \"node-b mlx5_0\" lid 3 4xEDR\n";
  const std::string dump = replaced(kBaseDump, line, "");
  const Snapshot cut = fabric_of(dump.substr(0, dump.find("[1](201) \t\"S")));

  ASSERT_FALSE(cut.complete);
  EXPECT_THAT(kinds_between(fabric_of(kBaseDump), cut), testing::Contains("node_removed"));
}

}  // namespace
}  // namespace ibatlas::test
