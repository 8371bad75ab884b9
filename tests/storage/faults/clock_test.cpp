#include <algorithm>

#include <gtest/gtest.h>

#include "tests/storage/recorded_fabric.hpp"

namespace ibatlas::test {
namespace {

using namespace std::chrono_literals;
using SteppedClock = RecordedFabric;

TEST_F(SteppedClock, GoingBackwardsDoesNotDisorderHistory) {
  sweep();
  pass(1h);
  sweep();
  const Time last_seen_unchanged = now();
  pass(-3h);
  sweep_after_a_move();
  start();
  pass(-3h);
  sweep_after_a_move();
  pass(24h);
  sweep_after_a_move();

  EXPECT_EQ(snapshot_ids(), (std::vector<SnapshotId>{1, 2, 3, 4}));
  EXPECT_EQ(ref(to_string(last_seen_unchanged)).snapshot.id, 1);
  EXPECT_EQ(ref("latest").snapshot.time, now());
  EXPECT_TRUE(std::ranges::is_sorted(events(), {}, &Event::snapshot));
  EXPECT_EQ(must(atlas_at(history(), "2"))->snapshot().port(fabric.at("node2 mlx5_0"))->peer->port,
            3);
  const auto coverage = must(history().coverage({})).items;
  ASSERT_EQ(coverage.size(), 2U);
  EXPECT_LT(coverage[0].to, coverage[1].from);
}

}  // namespace
}  // namespace ibatlas::test
