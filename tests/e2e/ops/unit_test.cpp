#include <fnmatch.h>

#include <gmock/gmock.h>

#include "tests/e2e/ops/installation.hpp"

namespace ibatlas::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

TEST(Units, PassVerifyAndScoreTwoOrBetter) {
  const Installation installed;
  const std::filesystem::path plain = installed.file("ibatlas.service");
  const std::filesystem::path instance = plain.parent_path() / "ibatlas@storage.service";

  const Finished verified = run({"systemd-analyze", "verify", plain, instance});
  EXPECT_EQ(verified.status, 0) << verified;
  // A key that systemd does not know is only a warning.
  EXPECT_EQ(verified.err.find("ibatlas"), std::string::npos) << verified;

  for (const std::filesystem::path& unit : {plain, instance}) {
    const Finished scored =
        run({"systemd-analyze", "security", "--offline=true", "--threshold=20", unit});
    EXPECT_EQ(scored.status, 0) << scored;
    EXPECT_THAT(scored.out, HasSubstr("Overall exposure level for " + unit.filename().string()));
  }
}

TEST(Units, EachInstanceHasSettingsAndAHistoryOfItsOwn) {
  const Installation installed;
  const std::filesystem::path unit = installed.file("ibatlas@.service");

  EXPECT_THAT(unit_values(unit, "ExecStart").at(0), EndsWith("/etc/ibatlas/%i.toml"));
  EXPECT_EQ(unit_values(unit, "StateDirectory"), Words{"ibatlas/%i"});
}

TEST(Units, LeaveTheUmadDevicesAndSysfsWithinReach) {
  const std::filesystem::path unit = deploy_file("systemd/ibatlas.service");

  EXPECT_EQ(unit_values(unit, "DeviceAllow"), Words{"char-infiniband_mad rw"});
  for (const char* hiding :
       {"PrivateDevices", "PrivateNetwork", "NetworkNamespacePath", "RootImage", "RootDirectory",
        "InaccessiblePaths", "TemporaryFileSystem"}) {
    EXPECT_EQ(unit_values(unit, hiding), Words{}) << hiding;
  }
}

TEST(Units, RunAsTheSystemUserWhoGetsUmadButNotIssm) {
  const std::filesystem::path unit = deploy_file("systemd/ibatlas.service");
  const std::string user = unit_values(unit, "User").at(0);
  const TempDir root;
  root.write("etc/passwd", "");
  const Finished created = run({"systemd-sysusers", "--dry-run", "--root", root.path(),
                                deploy_file("systemd/sysusers.conf")});
  EXPECT_THAT(created.err, HasSubstr("Creating user '" + user + "'"));

  Words rules = lines_of(file_text(deploy_file("udev/60-ibatlas.rules")));
  std::erase_if(rules, [](const std::string& line) { return line.starts_with('#'); });
  ASSERT_EQ(rules.size(), 1U);
  EXPECT_THAT(rules[0], HasSubstr("GROUP=\"" + unit_values(unit, "Group").at(0) + "\""));
  const std::string rest = rules[0].substr(rules[0].find("KERNEL==\"") + 9);
  const std::string pattern = rest.substr(0, rest.find('"'));
  EXPECT_EQ(fnmatch(pattern.c_str(), "umad0", 0), 0);
  EXPECT_EQ(fnmatch(pattern.c_str(), "umad17", 0), 0);
  EXPECT_EQ(fnmatch(pattern.c_str(), "issm0", 0), FNM_NOMATCH);
}

}  // namespace
}  // namespace ibatlas::test
