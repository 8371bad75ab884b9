#include <algorithm>
#include <array>
#include <span>

#include <fmt/format.h>
#include <re2/re2.h>

#include "topology/diff/text/incidents.hpp"
#include "topology/findings/finding.hpp"
#include "topology/findings/storms.hpp"
#include "topology/formats/json_values.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

// Indexed by Severity.
constexpr std::array kSeverityTones{Tone::cyan, Tone::yellow, Tone::red};
constexpr std::array<size_t, 3> kMostShown{3, 20, 20};

// Whoever owns a host chooses its name, so only a plain one is offered for pasting into a shell.
std::string shell_word(const std::string& name, Guid guid, std::optional<uint8_t> port) {
  static const RE2 kPlain(R"(\w[\w./ -]*)");
  const std::string word = (RE2::FullMatch(name, kPlain) ? name : to_string(guid)) +
                           (port ? fmt::format(":{}", *port) : "");
  return word.find(' ') == std::string::npos ? word : fmt::format("'{}'", word);
}

// The remedy, with the finding's own place where it ends in an `ibatlas accept`.
std::string remedy_in_place(const Finding& finding) {
  constexpr std::string_view kCommand = "ibatlas accept ";
  const size_t at = finding.remedy.rfind(kCommand);
  if (at == std::string::npos || finding.places.empty() || is_storm(finding)) return finding.remedy;
  const size_t end = at + kCommand.size();
  const std::string_view wanted = std::string_view(finding.remedy).substr(end);
  const Place& place = wanted == "NODE:PORT" ? finding.places.back() : finding.places.front();
  const std::string word = wanted == "HOST"
                               ? shell_word(place.host.value_or(""), place.node, std::nullopt)
                               : shell_word(place.name, place.node, place.port);
  return finding.remedy.substr(0, end) + word;
}

// Findings of one kind and severity, under one heading. A remedy that they share is given once.
std::string section_text(std::span<const Finding> alike, const Style& style) {
  const auto severity = static_cast<size_t>(alike[0].severity);
  std::string text =
      style.paint(kSeverityTones.at(severity),
                  fmt::format("{}: {}{}", to_string(alike[0].severity), to_string(alike[0].kind),
                              alike.size() > 1 ? fmt::format(" ({})", alike.size()) : ""));
  text += '\n';
  const size_t most = kMostShown.at(severity);
  const size_t shown = style.full || alike.size() <= most + 1 ? alike.size() : most;
  for (size_t i = 0; i < shown; ++i) {
    const Finding& finding = alike[i];
    text += "  " + finding.text + (finding.muted ? " (muted)" : "");
    if (finding.since) {
      text += style.paint(Tone::dim, fmt::format("  (since {}Z)", to_the_second(*finding.since)));
    }
    text += '\n';
    const bool last = i + 1 == shown;
    if (last && shown < alike.size()) {
      text += fmt::format("  and {} more; --full lists them\n", alike.size() - shown);
    }
    if (!finding.remedy.empty() && (last || alike[i + 1].remedy != finding.remedy)) {
      const bool shared = i > 0 && alike[i - 1].remedy == finding.remedy;
      text +=
          style.paint(Tone::dim, "    -> " + (shared ? finding.remedy : remedy_in_place(finding))) +
          '\n';
    }
  }
  return text + '\n';
}

std::string totals_text(const std::vector<Finding>& findings) {
  std::array<size_t, 3> counts{};
  size_t muted = 0;
  for (const Finding& each : findings) {
    ++(each.muted ? muted : counts.at(static_cast<size_t>(each.severity)));
  }
  const auto [info, warning, critical] = counts;
  std::vector<std::string> parts;
  if (critical > 0) parts.push_back(fmt::format("{} critical", critical));
  if (warning > 0) parts.push_back(counted(warning, "warning"));
  if (parts.empty()) parts.emplace_back(findings.empty() ? "No findings" : "No warnings");
  if (info > 0) parts.push_back(fmt::format("{} for information", info));
  if (muted > 0) parts.push_back(fmt::format("{} muted", muted));
  return fmt::format("{}.", fmt::join(parts, ", "));
}

}  // namespace

std::string findings_text(const Json& findings, const Style& style) {
  std::vector<Finding> all;
  for (const Json& finding : findings) all.push_back(finding_from_json(finding));
  const std::string totals = totals_text(all);
  if (!style.full) std::erase_if(all, [](const Finding& finding) { return finding.muted; });
  sort_findings(all);

  std::string text;
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::find_if(first, all.end(), [&](const Finding& finding) {
      return finding.kind != first->kind || finding.severity != first->severity;
    });
    text += section_text({first, last}, style);
    first = last;
  }
  return text + style.paint(Tone::bold, totals) + '\n';
}

}  // namespace ibatlas
