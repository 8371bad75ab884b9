#include <map>
#include <set>
#include <sstream>

#include <fmt/core.h>
#include <re2/re2.h>

#include "tests/e2e/ibsim/watched_fabric.hpp"

namespace ibatlas::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Every rate that ibsim knows, a two-port adapter, a router and a loopback cable.
FabricDraft mixed_fabric() {
  FabricDraft fabric = two_tier_fabric();
  const auto set_rate = [&](std::string_view adapter, LinkRate rate) {
    const PortRef end = fabric.at(adapter);
    fabric.connect(end, *fabric.port(end).peer, rate);
  };
  set_rate("node21 mlx5_0", {1, Speed::sdr});
  set_rate("node22 mlx5_0", {8, Speed::ddr});
  set_rate("node23 mlx5_0", {12, Speed::qdr});
  set_rate("node31 mlx5_0", {4, Speed::fdr10});
  set_rate("node32 mlx5_0", {4, Speed::fdr});
  set_rate("node33 mlx5_0", {4, Speed::edr});
  set_rate("node41 mlx5_0", {2, Speed::hdr});
  const Guid storage = fabric.add_adapter("store01 mlx4_0", 2);
  fabric.connect({storage, 1}, fabric.at("leaf-1", 4));
  fabric.connect({storage, 2}, fabric.at("leaf-2", 4));
  fabric.connect({fabric.add(NodeType::router, "gateway", 2), 2}, fabric.at("leaf-3", 4));
  fabric.connect(fabric.at("leaf-4", 9), fabric.at("leaf-4", 10));
  return fabric;
}

// Each node's lines. Only the order of nodes and the comments at the top may differ between tools.
std::set<std::string> records_in(const std::string& dump) {
  std::set<std::string> records;
  std::string record;
  std::istringstream lines(dump + "\n\n");
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() && !record.empty()) records.insert(std::exchange(record, ""));
    if (!line.empty() && !line.starts_with('#')) record += line + "\n";
  }
  return records;
}

// One line for each end of each cable: node, port, LID, rate and the other end.
std::set<std::string> cable_ends_in_dump(const std::string& dump) {
  static const RE2 kNode(R"re((?m)^(?:Switch|Ca|Rt)\s+\d+ "[SHR]-(\w+)")re");
  static const RE2 kLid(R"re( lid (\d+) lmc )re");
  static const RE2 kPort(R"re(^\[(\d+)\].*"[SHR]-(\w+)"\[(\d+)\].* (\d+x\w+)$)re");
  std::set<std::string> ends;
  std::string node, lid, port, peer, peer_port, rate;
  std::istringstream lines(dump);
  for (std::string line; std::getline(lines, line);) {
    RE2::PartialMatch(line, kNode, &node);
    RE2::PartialMatch(line, kLid, &lid);
    if (RE2::PartialMatch(line, kPort, &port, &peer, &peer_port, &rate)) {
      ends.insert(fmt::format("0x{}:{} {} {} 0x{}:{}", node, port, lid, rate, peer, peer_port));
    }
  }
  return ends;
}

std::set<std::string> cable_ends_in_json(const Json& topology) {
  std::map<std::pair<std::string, int>, int> lids;
  for (const Json& node : topology["nodes"]) {
    for (const Json& port : node["ports"]) {
      const Json& address = node["type"] == "switch" ? node["ports"].back() : port;
      if (!address["lid"].is_null()) lids[{node["guid"], port["number"]}] = address["lid"];
    }
  }
  std::set<std::string> ends;
  for (const Json& cable : topology["links"]) {
    for (const auto& [near, far] : {std::pair("a", "b"), std::pair("b", "a")}) {
      const std::pair<std::string, int> end(cable[near]["node_guid"], cable[near]["port"]);
      ends.insert(fmt::format("{}:{} {} {}{} {}:{}", end.first, end.second, lids.at(end),
                              cable.value("width", ""), cable.value("speed", ""),
                              cable[far].value("node_guid", ""), cable[far].value("port", 0)));
    }
  }
  return ends;
}

class ScanOnIbsim : public WatchedFabric {
 protected:
  Finished scan(Words arguments = {}) {
    arguments.insert(arguments.begin(), "scan");
    return sim_->run(ibatlas_command(arguments));
  }

  void expect_same_as_ibnetdiscover(const FabricDraft& fabric) {
    const std::string theirs = sim_->run({"ibnetdiscover"}).out;
    ASSERT_EQ(records_in(theirs).size(), fabric.nodes().size());
    ASSERT_EQ(cable_ends_in_dump(theirs).size(), 2 * links_of(fabric.snapshot()).size());

    const Finished ours = scan();
    EXPECT_EQ(ours.status, 0) << ours;
    EXPECT_EQ(ours.err, "");
    EXPECT_EQ(records_in(ours.out), records_in(theirs));
    serve();
    EXPECT_EQ(cable_ends_in_json(daemon_->api("topology")), cable_ends_in_dump(theirs));
  }
};

TEST_F(ScanOnIbsim, EqualsIbnetdiscoverWithoutAManager) {
  load(mixed_fabric());
  expect_same_as_ibnetdiscover(mixed_fabric());
}

TEST_F(ScanOnIbsim, EqualsIbnetdiscoverWithOpensmAndLmc) {
  load(mixed_fabric());
  sim_->start_opensm({"--reassign_lids", "--lmc", "1"});
  expect_same_as_ibnetdiscover(mixed_fabric());
}

TEST_F(ScanOnIbsim, EqualsIbnetdiscoverOnAFatTree) {
  load(fat_tree(8, 4));
  expect_same_as_ibnetdiscover(fat_tree(8, 4));
}

TEST_F(ScanOnIbsim, EqualsIbnetdiscoverOnTwoAdaptersBackToBack) {
  FabricDraft pair;
  const Guid first = pair.add_adapter("node01 mlx5_0");
  pair.connect({first, 1}, {pair.add_adapter("node02 mlx5_0"), 1});
  load(pair);
  expect_same_as_ibnetdiscover(pair);
}

TEST_F(ScanOnIbsim, PrintsWhatIbsimLoads) {
  load(mixed_fabric());
  const Ibsim copy(scan().out);

  const std::string reloaded = test::run({"ibnetdiscover"}, copy.launch("node11 mlx5_0")).out;

  EXPECT_EQ(records_in(reloaded).size(), mixed_fabric().nodes().size());
  EXPECT_EQ(records_in(reloaded), records_in(sim_->run({"ibnetdiscover"}).out));
}

TEST_F(ScanOnIbsim, TakesIbnetdiscoversOptions) {
  load();
  const std::string map = state_.write(
      "names.map", to_string(two_tier_fabric().guid_of("leaf-2")) + " \"rack 7  top\"\n");
  const Words options = {"-C",       "ibsim0",          "-P", "1", "-o", "4", "-t", "2000", "-y",
                         "0x5ec2e7", "--node-name-map", map};
  Words theirs = options;
  theirs.insert(theirs.begin(), "ibnetdiscover");

  const Finished ours = scan(options);

  EXPECT_THAT(ours.out, HasSubstr("\"rack 7  top\""));
  EXPECT_EQ(records_in(ours.out), records_in(sim_->run(theirs).out));
  EXPECT_THAT(ours.out + ours.err, Not(HasSubstr("5ec2e7")));
}

TEST_F(ScanOnIbsim, ListsSilentPortsWithTheirRoutesAndExitsWithOne) {
  load();
  sim_->console({"Error " + id("node13 mlx5_0", 1) + " 100"});

  const Finished ours = scan();

  EXPECT_EQ(ours.status, 1);
  EXPECT_THAT(ours.err, testing::ContainsRegex("leaf-1 port 3 .*route 0,1\\b"));
  EXPECT_THAT(ours.out, HasSubstr("node43 mlx5_0"));
  EXPECT_THAT(ours.out, Not(HasSubstr("node13 mlx5_0")));
}

TEST_F(ScanOnIbsim, NamesThePortsThatExistWhenAskedForAnother) {
  load();
  for (const Finished& refused :
       {scan({"-C", "mlx5_9"}),
        sim_->run(ibatlas_command({"serve", "-C", "mlx5_9", "--listen", "127.0.0.1:0", "--db",
                                   state_ / "history.db"}))}) {
    EXPECT_EQ(refused.status, 2);
    EXPECT_EQ(refused.out, "");
    EXPECT_THAT(refused.err, testing::MatchesRegex("ibatlas: [^\n]*ibsim0[^\n]*\n"));
  }
}

}  // namespace
}  // namespace ibatlas::test
