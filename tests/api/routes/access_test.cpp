#include <gmock/gmock.h>

#include "api/routes/dispatch/route.hpp"
#include "tests/api/routes/routes_fixture.hpp"

namespace ibatlas {
namespace {

using testing::HasSubstr;
using testing::Not;

class Access : public test::RoutesTest {
 protected:
  static http::Headers bearer(const std::string& token) {
    return {{"Authorization", "Bearer " + token}};
  }
  unsigned read_with(const http::Headers& headers) {
    return status_of("GET", "/api/v1/status", headers);
  }
  unsigned change_with(const http::Headers& headers) {
    return status_of("POST", "/api/v1/sweeps", headers);
  }
};

TEST_F(Access, TokenGuardsAllButHealthReadinessAndThePage) {
  routes_->set_access({.token = "full"});
  std::set<std::string> open;
  for (const Route& route : route_table()) {
    const std::string target(route.path == kPageFilePath ? "/index.html" : route.path);
    if (status_of(std::string(route.method), target) != 401) open.insert(target);
  }

  EXPECT_THAT(open, testing::ElementsAre("/", "/healthz", "/index.html", "/readyz"));
  EXPECT_EQ(status_of("GET", "/no/such/route"), 401);
}

TEST_F(Access, OnlyTheExactTokenIsTaken) {
  routes_->set_access({.token = "s3cret"});

  EXPECT_EQ(change_with(bearer("s3cret")), 202);
  EXPECT_EQ(read_with({{"authorization", "bearer s3cret"}}), 200);
  for (const char* wrong : {"", "s3cre", "s3crett", "S3CRET"}) {
    EXPECT_EQ(read_with(bearer(wrong)), 401) << wrong;
  }
  const http::Response refused = send({"GET", "/metrics", {{"Authorization", "Basic s3cret"}}});
  EXPECT_EQ(refused.status, 401);
  EXPECT_TRUE(http::find_header(refused.headers, "WWW-Authenticate"));
  EXPECT_THAT(refused.body, Not(HasSubstr("s3cret")));
}

TEST_F(Access, ReadTokenChangesNothing) {
  routes_->set_access({.token = "full", .read_token = "read"});

  EXPECT_EQ(status_of("GET", "/metrics", bearer("read")), 200);
  for (const Route& route : route_table()) {
    if (route.method == "GET") continue;
    EXPECT_EQ(status_of(std::string(route.method), std::string(route.path), bearer("read")), 403);
  }
}

TEST_F(Access, ReadTokenAloneLeavesNoWayToChange) {
  routes_->set_access({.read_token = "read"});

  EXPECT_EQ(read_with({}), 401);
  EXPECT_EQ(change_with({}), 401);
  EXPECT_EQ(change_with(bearer("read")), 403);
}

TEST_F(Access, BeyondLoopbackWithoutATokenIsReadOnlyAndSaysSo) {
  EXPECT_EQ(get("status")["read_only"], false);
  routes_->set_access({.loopback = false});

  EXPECT_EQ(get("status")["read_only"], true);
  const http::Response refused = send({"POST", "/api/v1/sweeps"});
  EXPECT_EQ(refused.status, 403);
  EXPECT_THAT(refused.body, HasSubstr("--token-file"));
  EXPECT_TRUE(backend_.waiting.empty());
}

TEST_F(Access, NameThatIsNotOursIsRefusedAgainstRebinding) {
  routes_->set_access({.allowed_hosts = {"atlas.example"}});

  for (const char* ours :
       {"localhost:8436", "127.0.0.1", "10.1.2.3:80", "[::1]:8436", "Atlas.Example.:443"}) {
    EXPECT_EQ(read_with({{"Host", ours}}), 200) << ours;
  }
  for (const char* foreign : {"evil.example:8436", "localhost.evil.example", "", "a b",
                              "127.0.0.1.evil.example", "localhost:1@evil.example"}) {
    EXPECT_EQ(read_with({{"Host", foreign}}), 403) << foreign;
  }
}

TEST_F(Access, PageOfAnotherOriginCanNeitherReadNorChange) {
  const auto from = [](const char* origin) {
    return http::Headers{{"Host", "localhost:8436"}, {"Origin", origin}};
  };

  EXPECT_EQ(change_with(from("http://localhost:8436")), 202);
  for (const char* foreign : {"http://evil.example", "http://localhost:3000", "null"}) {
    EXPECT_EQ(read_with(from(foreign)), 403) << foreign;
    EXPECT_EQ(change_with(from(foreign)), 403) << foreign;
  }
  // An <img> or a <script> sends no Origin.
  EXPECT_EQ(read_with({{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Mode", "no-cors"}}), 403);
  EXPECT_EQ(backend_.waiting.size(), 1);
}

TEST_F(Access, LinkInATicketOpens) {
  const http::Headers click{{"Sec-Fetch-Site", "cross-site"},
                            {"Sec-Fetch-Mode", "navigate"},
                            {"Sec-Fetch-Dest", "document"}};

  EXPECT_EQ(read_with(click), 200);
  EXPECT_EQ(change_with(click), 403);
}

TEST_F(Access, PageWorksBehindAProxyThatIsListed) {
  const http::Headers rewritten{{"Host", "127.0.0.1:8436"},
                                {"Origin", "https://atlas.example"},
                                {"Sec-Fetch-Site", "same-origin"}};
  EXPECT_EQ(change_with(rewritten), 403);

  routes_->set_access({.allowed_hosts = {"atlas.example"}});

  EXPECT_EQ(change_with(rewritten), 202);
  EXPECT_EQ(change_with({{"Host", "atlas.example"}, {"Origin", "https://atlas.example"}}), 202);
}

TEST(TokenFile, HoldsOneWordAndIsNeverQuoted) {
  const test::TempDir folder;

  EXPECT_EQ(read_token_file(folder.write("good", "s3cret\r\n")).value(), "s3cret");
  EXPECT_FALSE(read_token_file(folder.write("empty", "\n")));
  EXPECT_THAT(read_token_file(folder / "absent").error().message, HasSubstr("absent"));
  EXPECT_THAT(read_token_file(folder.write("two", "s3cret\nmore")).error().message,
              Not(HasSubstr("s3cret")));
}

}  // namespace
}  // namespace ibatlas
