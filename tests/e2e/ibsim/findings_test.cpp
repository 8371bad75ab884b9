#include <fmt/core.h>

#include "tests/e2e/ibsim/watched_fabric.hpp"

namespace ibatlas::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class FindingsOnIbsim : public WatchedFabric {
 protected:
  // A manager that then neither sweeps nor reacts to traps, and so repairs nothing.
  void start_idle_manager(std::string_view adapter = {}) {
    if (!sim_) load();
    const std::string options = state_.write("opensm.conf", "sweep_on_trap FALSE\n");
    sim_->start_opensm({"--config", options, "--sweep", "0"}, adapter);
  }

  // The daemon gives a port a minute to come up. A saved scan has no clock, and is judged at once.
  std::string check_of_a_scan() {
    const std::string scan = sim_->run(ibatlas_command({"scan", "--format", "json"})).out;
    return run_ibatlas({"check", "-"}, {}, scan).out;
  }

  // Hosts of two adapters, each on the leaf of its own rail.
  static FabricDraft railed_fabric() {
    FabricDraft fabric;
    const Guid spine = fabric.add_switch("spine-1", 4);
    for (uint8_t rail = 0; rail < 2; ++rail) {
      const Guid leaf = fabric.add_switch(fmt::format("rail-{}", rail), 12);
      fabric.connect({leaf, 12}, {spine, static_cast<uint8_t>(rail + 1)});
      for (uint8_t host = 1; host <= 8; ++host) {
        fabric.connect({fabric.add_adapter(fmt::format("gpu{} mlx5_{}", host, rail)), 1},
                       {leaf, host});
      }
    }
    return fabric;
  }
};

TEST_F(FindingsOnIbsim, AHealthyFatTreeWithOpensmPassesTheCheck) {
  load(fat_tree(24, 8));
  sim_->start_opensm();
  serve();

  const Finished check = daemon_->cli({"check"});

  EXPECT_EQ(check.status, 0) << check;
  EXPECT_EQ(daemon_->api("status")["counts"]["adapters"], 1152);
}

TEST_F(FindingsOnIbsim, NoManagerIsOneFindingAndFailsTheCheck) {
  serve();

  EXPECT_EQ(findings("no_master_sm").size(), 1);
  EXPECT_THAT(findings("stuck_in_init"), IsEmpty());
  EXPECT_EQ(daemon_->cli({"check"}).status, 1);
  EXPECT_THAT(daemon_->get("/metrics").body, testing::ContainsRegex("no_master_sm[^\n]* 1\n"));
}

TEST_F(FindingsOnIbsim, WhatHasLeftIsAcceptedByTheCommandThatCheckPrints) {
  load(railed_fabric());
  serve();
  const auto accept_as_told = [&](const std::string& place, const std::string& kind) {
    EXPECT_THAT(daemon_->cli({"check"}).out, HasSubstr("ibatlas accept " + place + "\n"));
    const Finished accepted = daemon_->cli({"accept", place});
    EXPECT_EQ(accepted.status, 0) << accepted;
    EXPECT_THAT(findings(kind), IsEmpty());
  };

  stage({unlink("gpu3 mlx5_1", 1)});
  accept_as_told("gpu3", "missing_adapters");
  EXPECT_EQ(daemon_->cli({"history", "gpu3:1"}).status, 0);
  stage({unlink("rail-1", 12)});
  accept_as_told("rail-1", "switch_missing");
}

TEST_F(FindingsOnIbsim, ASilentNeighbourLastsUntilItAnswers) {
  serve();
  stage({"Error " + id("node23 mlx5_0", 1) + " 100"});
  EXPECT_THAT(findings("silent_neighbour"), ElementsAre(HasSubstr("node23")));

  stage({"Error " + id("node23 mlx5_0", 1) + " 0"});
  EXPECT_THAT(findings("silent_neighbour"), IsEmpty());
}

TEST_F(FindingsOnIbsim, AcceptForgetsWhatIsUnknownBehindAPort) {
  serve();
  stage({"Error " + id("node23 mlx5_0", 1) + " 100"});

  const Finished accepted = daemon_->cli({"accept", "leaf-2:3"});

  EXPECT_THAT(accepted.out, HasSubstr("1 unknown node")) << accepted;
  EXPECT_EQ(daemon_->api("status")["counts"]["unknown_nodes"], 0);
}

TEST_F(FindingsOnIbsim, APulledUplinkLeavesALeafWithFewerThanItsSiblings) {
  serve();
  stage({unlink("leaf-2", 5)});
  EXPECT_THAT(findings("missing_uplinks"), ElementsAre(HasSubstr("leaf-2")));
}

TEST_F(FindingsOnIbsim, AnUnpluggedLeafIsMissing) {
  serve();
  stage({"Unlink " + id("leaf-3")});
  EXPECT_THAT(findings("switch_missing"), ElementsAre(HasSubstr("leaf-3")));
}

TEST_F(FindingsOnIbsim, LosingEveryUplinkOfOurLeafIsolatesUsAndRemovesNoNode) {
  serve();

  const Json diff =
      stage({unlink("leaf-1", 5), unlink("leaf-1", 6), unlink("leaf-1", 7), unlink("leaf-1", 8)});

  EXPECT_FALSE(diff["summary"].contains("node_removed")) << diff["summary"];
  EXPECT_EQ(findings("isolated").size(), 1);
}

TEST_F(FindingsOnIbsim, AFlappingLinkIsOneFinding) {
  serve();
  for (int flap = 0; flap < 4; ++flap) {
    stage({unlink("leaf-2", 5)});
    stage({relink("leaf-2", 5)});
  }
  EXPECT_THAT(findings("link_flapping"), ElementsAre(HasSubstr("leaf-2 port 5")));
}

TEST_F(FindingsOnIbsim, OneRebootIsNoFlapping) {
  serve();
  stage({unlink("leaf-2", 1)});
  stage({relink("leaf-2", 1)});
  EXPECT_THAT(findings("link_flapping"), IsEmpty());
}

TEST_F(FindingsOnIbsim, ALoopbackCableIsNamed) {
  serve();
  stage({link("leaf-2", 9, "leaf-2", 10)});
  EXPECT_THAT(findings("loopback_cable"), ElementsAre(HasSubstr("leaf-2")));
}

TEST_F(FindingsOnIbsim, ADuplicateGuidNamesBothPlaces) {
  serve();
  const Guid taken = two_tier_fabric().guid_of("node21 mlx5_0");

  stage({fmt::format("Guid {} {:#x}", id("node32 mlx5_0"), taken.value),
         fmt::format("Guid {} {:#x}", id("node32 mlx5_0", 1), taken.value + 1)});

  EXPECT_THAT(findings("duplicate_guid"),
              ElementsAre(AllOf(HasSubstr("leaf-2 port 1"), HasSubstr("leaf-3 port 2"))));
}

TEST_F(FindingsOnIbsim, ADuplicateLidNamesBothAdapters) {
  start_idle_manager();
  serve();
  stage(
      {"Baselid " + id("node21 mlx5_0", 1) + " 777", "Baselid " + id("node32 mlx5_0", 1) + " 777"});
  EXPECT_THAT(findings("duplicate_lid"),
              ElementsAre(AllOf(HasSubstr("node21"), HasSubstr("node32"))));
}

TEST_F(FindingsOnIbsim, APortThatNoManagerBringsUpIsStuckInInit) {
  start_idle_manager();
  sim_->console({unlink("leaf-2", 5), relink("leaf-2", 5)});
  EXPECT_THAT(check_of_a_scan(), testing::ContainsRegex("leaf-2 port 5[^\n]*still in Init"));
}

TEST_F(FindingsOnIbsim, AnAdapterWithoutAValidLidIsNamed) {
  start_idle_manager();
  sim_->console({"Baselid " + id("node21 mlx5_0", 1) + " 65535"});
  EXPECT_THAT(check_of_a_scan(), testing::ContainsRegex("node21[^\n]*no valid LID"));
}

TEST_F(FindingsOnIbsim, TwoHalvesThatAreJoinedHaveTwoMasters) {
  load();
  sim_->console(
      {unlink("leaf-4", 5), unlink("leaf-4", 6), unlink("leaf-4", 7), unlink("leaf-4", 8)});
  start_idle_manager("node12 mlx5_0");
  start_idle_manager("node41 mlx5_0");
  sim_->console({relink("leaf-4", 5)});
  serve();

  EXPECT_THAT(findings("multiple_master_sms"),
              ElementsAre(AllOf(HasSubstr("node12"), HasSubstr("node41"))));
}

TEST_F(FindingsOnIbsim, AnAdapterThatIsShortOrOnAnotherRailIsNamed) {
  load(railed_fabric());
  serve();

  stage({unlink("rail-1", 5)});
  EXPECT_THAT(findings("missing_adapters"), ElementsAre(HasSubstr("gpu5")));

  stage({link("rail-0", 9, "gpu5 mlx5_1", 1)});
  EXPECT_THAT(findings("missing_adapters"), IsEmpty());
  EXPECT_THAT(findings("wrong_rail"), ElementsAre(HasSubstr("gpu5 mlx5_1")));
}

TEST_F(FindingsOnIbsim, ASlowLinkOutlastsARestartUntilItIsAccepted) {
  serve();
  FabricDraft degraded = two_tier_fabric();
  degraded.connect(degraded.at("leaf-2", 5), degraded.at("spine-1", 3), {1, Speed::hdr});
  load(degraded);
  serve();
  serve();
  EXPECT_THAT(findings("slow_link"), ElementsAre(HasSubstr("leaf-2 port 5")));

  EXPECT_EQ(daemon_->cli({"accept", "leaf-2:5"}).status, 0);
  serve();
  EXPECT_THAT(findings("slow_link"), IsEmpty());
}

}  // namespace
}  // namespace ibatlas::test
