#include "tests/e2e/ibsim/watched_fabric.hpp"

#include <array>

#include <fmt/core.h>

namespace ibatlas::test {

FabricDraft two_tier_fabric() {
  FabricDraft fabric;
  const std::array spines = {fabric.add_switch("spine-1", 10), fabric.add_switch("spine-2", 10)};
  for (uint8_t number = 1; number <= 4; ++number) {
    const Guid leaf = fabric.add_switch(fmt::format("leaf-{}", number), 10);
    for (uint8_t slot = 1; slot <= 3; ++slot) {
      const Guid adapter = fabric.add_adapter(fmt::format("node{}{} mlx5_0", number, slot));
      fabric.connect({adapter, 1}, {leaf, slot});
    }
    for (uint8_t uplink = 0; uplink < 4; ++uplink) {
      fabric.connect({leaf, static_cast<uint8_t>(5 + uplink)},
                     {spines.at(uplink / 2), static_cast<uint8_t>(2 * number - 1 + uplink % 2)});
    }
  }
  return fabric;
}

Summary summary_of(const Json& diff) { return diff.at("summary").get<Summary>(); }

void WatchedFabric::load(const FabricDraft& fabric) {
  daemon_.reset();
  sim_.emplace(fabric);
}

void WatchedFabric::serve(Words arguments) {
  if (!sim_) load();
  arguments.insert(arguments.end(), {"--db", state_ / "history.db", "--interval", "1h",
                                     "--interval-only", "--counter-interval", "off"});
  daemon_.emplace(arguments, sim_->launch());
  ASSERT_TRUE(eventually([&] {
    const Json status = daemon_->api("status");
    return !status["last_sweep"].is_null() || !status["sweep_error"].is_null();
  }));
}

Json WatchedFabric::stage(const Words& commands) {
  const int before = daemon_->api("snapshots/latest")["id"];
  sim_->console(commands);
  daemon_->sweep();
  return daemon_->api(fmt::format("diff?from={}&to=latest", before));
}

std::string WatchedFabric::link(std::string_view a, unsigned a_port, std::string_view b,
                                unsigned b_port) const {
  return fmt::format("Link {} {}", id(a, a_port), id(b, b_port));
}

Words WatchedFabric::findings(std::string_view kind) const {
  const Json list = daemon_->api("findings");
  Words texts;
  for (const Json& finding : list["items"]) {
    if (finding["kind"] == kind) texts.push_back(finding["text"]);
  }
  return texts;
}

}  // namespace ibatlas::test
