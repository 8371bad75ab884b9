#include "topology/model/time.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>
#include <re2/re2.h>

#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

struct TimeUnit {
  std::string_view name;
  Duration length;
};

constexpr std::array<TimeUnit, 7> kTimeUnits{{{"y", std::chrono::days(365)},
                                              {"w", std::chrono::weeks(1)},
                                              {"d", std::chrono::days(1)},
                                              {"h", std::chrono::hours(1)},
                                              {"m", std::chrono::minutes(1)},
                                              {"s", std::chrono::seconds(1)},
                                              {"ms", Duration(1)}}};
constexpr size_t kLargestShownUnit = 2;  // Days.
constexpr Duration kLongestDuration = std::chrono::days(365 * 200);

int number_or_zero(const std::string& digits) { return parse_integer<int>(digits).value_or(0); }

}  // namespace

Time wall_clock_now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

std::string to_string(Time time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

std::optional<Time> parse_time(std::string_view text) {
  // A space stands for "+" too: that is what an unescaped offset becomes in a query string.
  static const RE2 kPattern(
      R"((\d{4})-(\d\d)-(\d\d)(?:[Tt ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d|60)(?:\.(\d+))?)?)"
      R"((?:[Zz]|([-+ ])([01]\d|2[0-3]):?([0-5]\d)))?)");
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  std::string hour, minute, second, fraction, sign, zone_hour, zone_minute;
  if (!RE2::FullMatch({text.data(), text.size()}, kPattern, &year, &month, &day, &hour, &minute,
                      &second, &fraction, &sign, &zone_hour, &zone_minute)) {
    return std::nullopt;
  }
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month),
                                         std::chrono::day(day)};
  if (!date.ok()) return std::nullopt;
  fraction.resize(3, '0');
  const std::chrono::minutes offset(60 * number_or_zero(zone_hour) + number_or_zero(zone_minute));
  return std::chrono::sys_days(date) + std::chrono::hours(number_or_zero(hour)) +
         std::chrono::minutes(number_or_zero(minute)) +
         std::chrono::seconds(number_or_zero(second)) + Duration(number_or_zero(fraction)) -
         (sign == "-" ? -offset : offset);
}

std::optional<Duration> parse_duration(std::string_view text) {
  static const RE2 kPart(R"((\d{1,12}(?:\.\d{1,6})?)(ms|[smhdwy]) ?)");
  re2::StringPiece rest(text.data(), text.size());
  double total = 0;
  do {
    double count = 0;
    std::string name;
    if (!RE2::Consume(&rest, kPart, &count, &name)) return std::nullopt;
    const auto* unit = std::ranges::find(kTimeUnits, name, &TimeUnit::name);
    total += count * static_cast<double>(unit->length.count());
  } while (!rest.empty());
  if (total > static_cast<double>(kLongestDuration.count())) return std::nullopt;
  return Duration(std::llround(total));
}

std::string format_duration(Duration duration) {
  if (duration < std::chrono::seconds(1)) return fmt::format("{}ms", duration.count());
  size_t index = kLargestShownUnit;
  while (duration < kTimeUnits[index].length) ++index;
  const TimeUnit& large = kTimeUnits[index];
  const TimeUnit& small = kTimeUnits[index + 1];
  const auto rest = duration % large.length / small.length;
  if (rest == 0 || large.name == "s") {
    return fmt::format("{}{}", duration / large.length, large.name);
  }
  return fmt::format("{}{} {}{}", duration / large.length, large.name, rest, small.name);
}

}  // namespace ibatlas
