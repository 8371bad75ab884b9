// ibsim's shim keeps a made-up sysfs for each program, which these tests alter under the daemon.
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "tests/e2e/ibsim/watched_fabric.hpp"

namespace ibatlas::test {
namespace {

class LocalPortOnIbsim : public WatchedFabric {
 protected:
  std::filesystem::path sysfs(std::string_view below) {
    return sim_->folder() / fmt::format("sys-{}/sys/class/{}", daemon_->process().pid(), below);
  }
  void copy_folder(std::string_view from, std::string_view to) {
    std::filesystem::copy(sysfs(from), sysfs(to), std::filesystem::copy_options::recursive);
  }
  int sweep_status() const { return daemon_->request("POST", "/api/v1/sweeps?wait=true").status; }
  // The daemon then closes its port, and looks at sysfs again for the next sweep.
  void pull_own_cable() {
    sim_->console({unlink("node11 mlx5_0", 1)});
    EXPECT_EQ(sweep_status(), 503);
  }
};

TEST_F(LocalPortOnIbsim, AnUnreadablePortDoesNotHideItsHealthySibling) {
  serve();
  pull_own_cable();
  copy_folder("infiniband/ibsim0/ports/1", "infiniband/ibsim0/ports/2");
  ASSERT_TRUE(std::filesystem::remove(sysfs("infiniband/ibsim0/ports/2/rate")));
  sim_->console({relink("node11 mlx5_0", 1)});

  EXPECT_TRUE(eventually([&] { return sweep_status() == 200; })) << daemon_->log();
}

TEST_F(LocalPortOnIbsim, ADeviceThatWasAwayIsTakenAgainThoughAnotherLeadsElsewhere) {
  FabricDraft fabric = two_tier_fabric();
  fabric.connect({fabric.add_adapter("oss1 mlx5_0"), 1}, {fabric.add_switch("storage", 4), 1});
  load(fabric);
  serve();
  pull_own_cable();
  const auto give_umad_to = [&](std::string_view device) {
    std::ofstream(sysfs("infiniband_mad/umad0/ibdev")) << device << '\n';
  };
  copy_folder("infiniband/ibsim0", "infiniband/ibsim1");
  std::ofstream(sysfs("infiniband/ibsim1/ports/1/gids/0"))
      << "fe80:0000:0000:0000:0002:c903:0000:9999\n";
  std::filesystem::rename(sysfs("infiniband/ibsim0"), sysfs("away"));
  give_umad_to("ibsim1");
  sim_->console({link("node11 mlx5_0", 1, "storage", 2)});
  ASSERT_TRUE(eventually([&] { return sweep_status() == 409; })) << daemon_->log();

  std::filesystem::rename(sysfs("away"), sysfs("infiniband/ibsim0"));
  give_umad_to("ibsim0");
  sim_->console({unlink("node11 mlx5_0", 1), link("node11 mlx5_0", 1, "leaf-1", 1)});

  ASSERT_TRUE(eventually([&] { return sweep_status() == 200; })) << daemon_->log();
  EXPECT_EQ(daemon_->api("status")["local_port"]["device"], "ibsim0");
  EXPECT_EQ(daemon_->api("snapshots")["items"].size(), 1);
}

}  // namespace
}  // namespace ibatlas::test
