#include <csignal>

#include <fmt/core.h>

#include "tests/e2e/ibsim/watched_fabric.hpp"

namespace ibatlas::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class WatchingOnIbsim : public WatchedFabric {
 protected:
  void serve_following_manager() {
    daemon_.emplace(Words{"--interval", "1h"}, sim_->launch());
    daemon_->await_ready();
    ASSERT_TRUE(eventually([&] { return daemon_->api("status")["following_manager"] == true; }));
  }

  bool notices_removed_links(int count) {
    return eventually([&] {
      return daemon_->api("diff?from=1&to=latest")["summary"].value("link_removed", 0) == count;
    });
  }

  static FabricDraft other_fabric() {
    FabricDraft fabric;
    const Guid leaf = fabric.add(NodeType::switch_, "storage-leaf", 4, Guid{0x100});
    fabric.connect({fabric.add(NodeType::ca, "node11 mlx5_1", 1, Guid{0x200}), 1}, {leaf, 1});
    return fabric;
  }
};

TEST_F(WatchingOnIbsim, APulledCableIsNoticedLongBeforeTheInterval) {
  load();
  sim_->start_opensm();
  serve_following_manager();

  sim_->console({unlink("leaf-2", 5)});

  EXPECT_TRUE(notices_removed_links(1));
  EXPECT_TRUE(eventually([&] { return daemon_->api("status")["last_sweep"]["cause"] == "hint"; }));
}

TEST_F(WatchingOnIbsim, AFailoverIsAnEventAndTheNewMasterIsFollowed) {
  load();
  const std::string options = state_.write("opensm.conf", "sminfo_polling_timeout 500\n");
  Process& master = sim_->start_opensm({"--priority", "10"});
  sim_->start_opensm({"--priority", "5", "--config", options}, "node41 mlx5_0", "STANDBY");
  serve_following_manager();
  ASSERT_EQ(daemon_->api("subnet-managers")["items"].size(), 2);

  master.signal(SIGKILL);

  ASSERT_TRUE(eventually([&] {
    Json status = daemon_->api("status");
    return status["master_sm"]["name"] == "node41 mlx5_0" && status["following_manager"] == true;
  }));
  EXPECT_THAT(daemon_->cli({"history", "--kind", "sm_changed"}).out, HasSubstr("node41"));
  sim_->console({unlink("leaf-2", 5)});
  EXPECT_TRUE(notices_removed_links(1));
}

TEST_F(WatchingOnIbsim, WithoutAManagerTheIntervalFindsAChange) {
  load();
  daemon_.emplace(Words{"--interval", "200ms"}, sim_->launch());
  daemon_->await_ready();

  sim_->console({unlink("leaf-2", 5)});

  EXPECT_TRUE(notices_removed_links(1));
  EXPECT_EQ(daemon_->api("status")["following_manager"], false);
}

TEST_F(WatchingOnIbsim, HistoryIsIntactAfterARestart) {
  serve();
  stage({unlink("leaf-2", 5)});
  stage({"Unlink " + id("leaf-3")});
  const auto history = [&] {
    return Json{daemon_->api("snapshots"), daemon_->api("events"), daemon_->api("topology?at=1"),
                daemon_->api("diff?from=1&to=latest"), daemon_->api("findings")};
  };
  const Json before = history();

  serve();

  EXPECT_EQ(before[0]["items"].size(), 3);
  EXPECT_EQ(history(), before);
}

TEST_F(WatchingOnIbsim, ADownLocalPortChangesNothingIsLoggedOnceAndIsOutlived) {
  serve();
  sim_->console({unlink("node11 mlx5_0", 1)});

  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(daemon_->request("POST", "/api/v1/sweeps?wait=true").status, 503);
  }
  EXPECT_EQ(daemon_->get("/readyz").status, 200);
  const Finished status = daemon_->cli({"status"});
  EXPECT_EQ(status.status, 1);
  EXPECT_THAT(status.out, HasSubstr("is down"));

  EXPECT_EQ(summary_of(stage({relink("node11 mlx5_0", 1)})), Summary{});
  EXPECT_EQ(daemon_->api("snapshots")["items"].size(), 1);
  EXPECT_TRUE(daemon_->process().says("sweeps succeed again"));
  const std::string log = daemon_->log();
  EXPECT_THAT(log, HasSubstr("sweep failed"));
  EXPECT_EQ(log.find("sweep failed"), log.rfind("sweep failed")) << log;
}

TEST_F(WatchingOnIbsim, WithoutItsAdapterADaemonStillServesItsHistory) {
  serve();
  serve({"-C", "mlx5_9"});

  EXPECT_EQ(daemon_->api("topology")["nodes"].size(), 18);
  EXPECT_THAT(daemon_->log(), HasSubstr("sweep failed"));
  EXPECT_EQ(daemon_->request("POST", "/api/v1/sweeps?wait=true").status, 503);
}

TEST_F(WatchingOnIbsim, AnotherFabricIsRefusedUntilItIsAccepted) {
  serve();
  load(other_fabric());
  serve();

  const HttpAnswer refused = daemon_->request("POST", "/api/v1/sweeps?wait=true");
  EXPECT_EQ(refused.status, 409);
  EXPECT_THAT(refused.body, HasSubstr("--accept-new-fabric"));
  EXPECT_THAT(daemon_->log(), HasSubstr("--accept-new-fabric"));
  EXPECT_THAT(daemon_->get("/api/v1/topology").body, Not(HasSubstr("storage-leaf")));

  serve({"--accept-new-fabric"});
  EXPECT_EQ(daemon_->api("topology")["nodes"].size(), 2);
  EXPECT_EQ(daemon_->api("topology?at=1")["nodes"].size(), 18);
}

}  // namespace
}  // namespace ibatlas::test
