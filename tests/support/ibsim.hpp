#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/process.hpp"
#include "topology/model/fabric_draft.hpp"

namespace ibatlas::test {

// A fabric as ibsim loads it. It is written here, so that no test trusts the product's own writer.
std::string ibsim_topology(const FabricDraft& fabric);

// One private instance of Debian's ibsim, which real libibumad programs reach through a preloaded
// library. Declare it before the programs that use it, so that it outlives them. It takes ten
// clients at once, and one that was killed keeps its place. Throws if ibsim is not installed.
class Ibsim {
 public:
  explicit Ibsim(const FabricDraft& fabric) : Ibsim(ibsim_topology(fabric)) {}
  explicit Ibsim(std::string_view topology);  // In ibnetdiscover's format.
  ~Ibsim();

  // ibsim's name for the node with this description, quotes included: "S-0002c90400000020".
  std::string id(std::string_view description) const;
  // The same with a port: "S-0002c90400000020"[3].
  std::string id(std::string_view description, unsigned port) const;
  // Runs commands such as "Unlink " + id("leaf-00-00", 3), and returns when ibsim has done them.
  void console(const Words& commands);

  // For a program on the adapter with this description, or else on the first one.
  Launch launch(std::string_view adapter = {}) const;
  // Runs a program, such as {"ibnetdiscover"} or ibatlas_command({"scan"}), on the first adapter.
  Finished run(const Words& command) const { return test::run(command, launch()); }

  // Starts OpenSM on that adapter, or else on the second one, and waits for `ready` in its log. It
  // runs until it is stopped or this object ends.
  Process& start_opensm(const Words& arguments = {}, std::string_view adapter = {},
                        std::string_view ready = "SUBNET UP");

  const TempDir& folder() const { return folder_; }

 private:
  struct NodeName {
    std::string id;
    std::string description;
  };
  std::string adapter_id(std::string_view description, size_t otherwise) const;

  TempDir folder_;
  std::vector<NodeName> nodes_;
  std::unique_ptr<Process> simulator_;
  std::vector<std::unique_ptr<Process>> managers_;
  unsigned marks_ = 0;
};

}  // namespace ibatlas::test
