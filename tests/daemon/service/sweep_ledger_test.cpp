#include "daemon/service/sweep_ledger.hpp"

#include <gmock/gmock.h>

namespace ibatlas {
namespace {

class Ledger : public testing::Test {
 protected:
  void await(uint64_t number) {
    ledger_.await(number, [this](const Result<StoredSweep>& outcome) {
      answers_.push_back(outcome ? std::to_string(outcome->snapshot) : outcome.error().message);
    });
  }

  SweepLedger ledger_;
  std::vector<std::string> answers_;
};

TEST_F(Ledger, ASweepThatWasAlreadyRunningDoesNotAnswerARequest) {
  await(2);
  await(2);

  ledger_.close(1, StoredSweep{.snapshot = 10});
  EXPECT_THAT(answers_, testing::IsEmpty());

  ledger_.close(2, StoredSweep{.snapshot = 20});
  EXPECT_THAT(answers_, testing::ElementsAre("20", "20"));
}

TEST_F(Ledger, ASweepThatEndsBeforeItIsAwaitedStillAnswers) {
  ledger_.close(1, StoredSweep{.snapshot = 10});
  await(1);
  ledger_.close(2, fail("port down"));
  await(2);

  EXPECT_THAT(answers_, testing::ElementsAre("10", "port down"));
}

TEST_F(Ledger, AFailureKeepsTheLastGoodSweepAndEndsWithTheNext) {
  ledger_.close(1, StoredSweep{.snapshot = 10, .duration_seconds = 1});
  ledger_.close(2, fail("port down"));
  EXPECT_EQ(ledger_.summary().last_stored->snapshot, 10);
  EXPECT_TRUE(ledger_.summary().failure);

  ledger_.close(3, StoredSweep{.complete = false, .duration_seconds = 2});

  const SweepLedger::Summary summary = ledger_.summary();
  EXPECT_FALSE(summary.failure);
  EXPECT_THAT(
      (std::vector{summary.totals.complete, summary.totals.incomplete, summary.totals.failed}),
      testing::Each(1));
  EXPECT_EQ(summary.totals.seconds, 3);
}

}  // namespace
}  // namespace ibatlas
