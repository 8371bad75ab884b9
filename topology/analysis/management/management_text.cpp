#include "topology/analysis/management/management_text.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "topology/analysis/management/units.hpp"
#include "topology/formats/json_values.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

constexpr size_t kNoteColumns = 96;
constexpr size_t kHostlistColumns = 72;

// A string or a number, and "?" for what is not known.
std::string cell(const Json& value) {
  if (value.is_null()) return "?";
  return printable(value.is_string() ? value.get<std::string>() : value.dump());
}

std::string cell(const Json& value, std::string (*format)(double)) {
  return value.is_null() ? "?" : format(value.get<double>());
}

std::string spaced(const Json& name) {
  std::string text = cell(name);
  std::replace(text.begin(), text.end(), '_', ' ');
  return text;
}

std::string end_cell(const Json& end) {
  return fmt::format("{}:{}", cell(end.at("name")), cell(end.at("port")));
}

std::string link_cell(const Json& link) { return cell(link.at("width")) + cell(link.at("speed")); }

std::string errors_cell(const Json& count, const Style& style) {
  return style.paint(count.is_number() && count != 0 ? Tone::red : Tone::plain, cell(count));
}

std::string hosts_cell(const Json& hostlist, const Style& style) {
  std::string text = cell(hostlist);
  if (style.full || text.size() <= kHostlistColumns) return text;
  return printable(text.substr(0, kHostlistColumns)) + "...";
}

std::string wrapped(std::string_view text, size_t indent = 0) {
  std::string lines;
  while (!text.empty()) {
    const size_t room = kNoteColumns - indent;
    const size_t end =
        std::min(text.size() <= room ? text.size() : text.rfind(' ', room), text.size());
    lines += fmt::format("{:{}}{}\n", "", indent, text.substr(0, end));
    text = trim(text.substr(end));
  }
  return lines;
}

std::string notes_text(const Json& report) {
  std::string text;
  for (const Json& note : report.at("notes")) text += "\n" + wrapped(cell(note));
  return text;
}

std::string list_ending(const Json& list, const Style& style) {
  const std::string mark = list.at("complete") == true
                               ? ""
                               : style.paint(Tone::yellow, "This list is incomplete.") + "\n";
  return mark + notes_text(list);
}

// The same after a count, which is only a lower bound if the list is incomplete.
std::string list_ending(const Json& list, std::string_view noun, const Style& style) {
  const size_t count = list.at("items").size();
  const std::string total = count == 0 ? fmt::format("No {}", noun) : counted(count, noun);
  return total + (list.at("complete") == true ? ".\n" : " could be read.\n") +
         list_ending(list, style);
}

std::string hops_table(const Json& path, const Style& style) {
  const Json& hops = path.at("hops");
  const auto differs = [&](const Json& hop) { return hop.at("rate_gbps") != path.at("rate_gbps"); };
  const bool uneven =
      !path.at("bottleneck").is_null() && std::any_of(hops.begin(), hops.end(), differs);
  Table table({"HOP>", "FROM", "TO", "LINK", "RATE>", "MTU>", "RECENT ERRORS>", ""});
  size_t number = 0;
  for (const Json& hop : hops) {
    table.add({std::to_string(++number), end_cell(hop.at("a")), end_cell(hop.at("b")),
               link_cell(hop), cell(hop.at("rate_gbps"), gbps_text), cell(hop.at("mtu_bytes")),
               errors_cell(hop.at("recent_errors"), style),
               uneven && !differs(hop) ? style.paint(Tone::yellow, "<- limits the path") : ""});
  }
  return table.empty() ? "" : "\n" + table.text(style, 2);
}

std::string path_verdict(const Json& path, const Style& style) {
  if (path.at("outcome") == "multicast") return "multicast";
  if (path.at("outcome") != "reached") return style.paint(Tone::red, spaced(path.at("outcome")));
  if (path.at("hops").empty()) return "the same port";
  return fmt::format("{}, {}, MTU {}", counted(path.at("hops").size(), "hop"),
                     cell(path.at("rate_gbps"), gbps_text), cell(path.at("mtu_bytes")));
}

std::string records_table(const Json& path, const Style& style) {
  Table table({"FROM THE SA", "P_KEY", "SL>", "RATE>", "MTU>", ""});
  const auto add = [&](std::string title, const Json& record, std::string more) {
    table.add({std::move(title), cell(record.at("pkey")), cell(record.at("sl")),
               cell(record.at("rate_gbps"), gbps_text), cell(record.at("mtu_bytes")),
               std::move(more)});
  };
  if (!path.at("sa").is_null()) add("PathRecord", path.at("sa"), "");
  if (const Json& group = path.at("group"); !group.is_null()) {
    add(path.at("to").is_null() ? "Group" : "Partition's IPoIB group", group,
        cell(group.at("mgid")));
  }
  return table.empty() ? "" : "\n" + table.text(style, 2);
}

std::string members_table(const Json& members, const Style& style) {
  Table table({"MEMBER", "LINK>", "JOINED AS"});
  for (const Json& member : members) {
    std::vector<std::string> states;
    for (const Json& state : member.at("join_state")) states.push_back(spaced(state));
    table.add({member.at("name").is_null() ? cell(member.at("port_gid")) : end_cell(member),
               style.paint(member.at("slower_than_group") == true ? Tone::red : Tone::plain,
                           cell(member.at("link_rate_gbps"), gbps_text)),
               member.at("scope_state").is_null()
                   ? "?"
                   : fmt::format("{} ({})", listed(states), cell(member.at("scope_state")))});
  }
  return table.empty() ? "" : table.text(style, 4);
}

std::string members_line(const Json& group, const Style& style) {
  if (group.at("member_count").is_null()) return "unknown";
  std::string line = group.at("members_complete") == true ? "" : "at least ";
  line += counted(group.at("member_count").get<size_t>(), "port");
  if (const std::string hosts = hosts_cell(group.at("hosts"), style); !hosts.empty()) {
    line += " on " + hosts;
  }
  if (!group.at("slowest_member_gbps").is_null()) {
    line += "; slowest link " + cell(group.at("slowest_member_gbps"), gbps_text);
  }
  return line;
}

std::string group_block(const Json& group, bool with_members, const Style& style) {
  const auto field = [&](const char* name) { return cell(group.at(name)); };
  Table table;
  table.add({"address",
             fmt::format("MLID {}, P_Key {}, Q_Key {}, SL {}, {} scope", field("mlid"),
                         field("pkey"), field("qkey"), field("sl"), spaced(group.at("scope")))});
  table.add(
      {"rate",
       fmt::format("{} {} ({}): at most {} after line coding", spaced(group.at("rate_selector")),
                   cell(group.at("rate_gbps"), gbps_text), cell(group.at("raw").at("rate")),
                   cell(group.at("max_bytes_per_second"), throughput_text))});
  table.add({"MTU", fmt::format("{} {} ({}): a message is at most {} bytes",
                                spaced(group.at("mtu_selector")), field("mtu_bytes"),
                                cell(group.at("raw").at("mtu")), field("max_message_bytes"))});
  table.add({"members", members_line(group, style)});

  std::string text = style.paint(Tone::bold, field("mgid"));
  if (!group.at("purpose").is_null()) text += "  " + field("purpose");
  text += "\n" + table.text(style, 2);
  if (with_members) text += members_table(group.at("members"), style);
  for (const Json& note : group.at("notes")) text += wrapped(cell(note), 2);
  return text;
}

std::string partition_members(const Json& partition, const std::string& kind, const Style& style) {
  const std::string hosts = hosts_cell(partition.at(kind + "_hosts"), style);
  std::string text = fmt::format("  {:<8} {}{}\n", kind,
                                 counted(partition.at(kind + "_count").get<size_t>(), "port"),
                                 hosts.empty() ? "" : ", with hosts " + hosts);
  if (!style.full) return text;
  for (const Json& member : partition.at(kind + "_members")) {
    text += fmt::format("           {}\n", end_cell(member));
  }
  return text;
}

// Bytes a second that leave `from`, which `to` counts too.
std::string flow_cell(const Json& from, const Json& to) {
  const auto rate = [](const Json& end, const char* name) {
    return end.at("per_second").is_null() ? Json() : end.at("per_second").at(name);
  };
  const Json sent = rate(from, "transmit_data_bytes");
  return cell(sent.is_null() ? rate(to, "receive_data_bytes") : sent, throughput_text);
}

// What rose lately; failing that, the errors that have ever been counted. Then what is saturated.
std::string end_details(const Json& end, bool with_totals) {
  std::vector<std::string> parts;
  for (const auto& [name, rise] : end.at("recent").items()) {
    parts.push_back(fmt::format("{} +{}", printable(name), cell(rise)));
  }
  if (parts.empty() && with_totals) {
    for (const auto& [name, value] : end.at("counters").items()) {
      const bool is_error = name.find("error") != std::string::npos || name == "link_downed";
      if (is_error && value.is_number() && value != 0) {
        parts.push_back(fmt::format("{} {}", printable(name), cell(value)));
      }
    }
  }
  for (const Json& name : end.at("saturated")) parts.push_back(cell(name) + " saturated");
  for (const Json& name : end.at("reset")) parts.push_back(cell(name) + " was reset");
  if (end.at("counters").is_null()) parts.emplace_back("not read");
  return listed(parts, 3);
}

std::string link_details(const Json& link, bool with_totals) {
  std::string text;
  for (const auto& [key, label] : {std::pair("a", "A"), std::pair("b", "B")}) {
    const std::string details = end_details(link.at(key), with_totals);
    if (!details.empty()) text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", label, details);
  }
  return text;
}

std::string percent_text(double share) { return fmt::format("{:.0f}%", share * 100); }

std::string pcie_cell(const Json& pcie, const char* generation, const char* width) {
  if (pcie.is_null() || (pcie.at(generation).is_null() && pcie.at(width).is_null())) return "?";
  return fmt::format("gen{} x{}", cell(pcie.at(generation)), cell(pcie.at(width)));
}

}  // namespace

std::string path_text(const Json& path, const Style& style) {
  const Json& group = path.at("group");
  const std::string target = !path.at("to").is_null() ? cell(path.at("to").at("name"))
                             : group.is_null()        ? "the group"
                                                      : cell(group.at("mgid"));
  std::string text = style.paint(Tone::bold, cell(path.at("from").at("name")) + " -> " + target);
  text += ": " + path_verdict(path, style) + "\n" + hops_table(path, style);
  if (!path.at("problem").is_null()) text += "\n" + wrapped(cell(path.at("problem").at("text")));
  text += records_table(path, style);
  if (path.at("sa").is_null())
    text += "\n" + wrapped("No PathRecord. " + cell(path.at("sa_error")));
  return text + notes_text(path);
}

std::string partitions_text(const Json& partitions, const Style& style) {
  std::string text;
  for (const Json& partition : partitions.at("items")) {
    text += style.paint(Tone::bold, cell(partition.at("pkey")));
    text += partition.at("default") == true ? "  the default partition\n" : "\n";
    text += partition_members(partition, "full", style);
    text += partition_members(partition, "limited", style);
    if (const Json& group = partition.at("group"); !group.is_null()) {
      text += fmt::format("  IPoIB    group {}: SL {}, {}, MTU {}\n", cell(group.at("mgid")),
                          cell(group.at("sl")), cell(group.at("rate_gbps"), gbps_text),
                          cell(group.at("mtu_bytes")));
    }
    text += "\n";
  }
  return text + list_ending(partitions, "partition", style);
}

std::string groups_text(const Json& groups, bool with_members, const Style& style) {
  std::string text;
  for (const Json& group : groups.at("items")) {
    text += group_block(group, with_members, style) + "\n";
  }
  text += list_ending(groups, "group", style);
  if (groups.at("items").empty()) return text;
  return text + "\n" +
         wrapped(
             "Multicast is unreliable datagram, so a message is one packet of at most the group's "
             "MTU, whatever a port allows for other messages. A rate is a ceiling: traffic well "
             "below it is held back by something else, such as the sender.");
}

std::string counters_text(const Json& counters, const Style& style) {
  const Json& poll = counters.at("poll");
  if (poll.at("time").is_null()) return "No counters.\n" + notes_text(counters);
  Table table({"A", "B", "LINK", "A TO B>", "B TO A>", "USE>", "WAIT/S>", "RECENT ERRORS>", ""});
  for (const Json& link : counters.at("items")) {
    table.add({end_cell(link.at("a")), end_cell(link.at("b")), link_cell(link),
               flow_cell(link.at("a"), link.at("b")), flow_cell(link.at("b"), link.at("a")),
               cell(link.at("utilization"), percent_text),
               cell(link.at("transmit_wait_per_second"), compact_number),
               errors_cell(link.at("recent_errors"), style),
               link_details(link, counters.at("by") == "errors")});
  }
  const std::chrono::seconds recent(counters.at("recent_seconds").get<int64_t>());
  const size_t answered =
      poll.at("ports").get<size_t>() - poll.at("unanswered_ports").get<size_t>();
  return fmt::format("Links by {}, from {} polled at {}. Recent means the last {}.\n\n",
                     cell(counters.at("by")), counted(answered, "port"), cell(poll.at("time")),
                     format_duration(recent)) +
         table.text(style) + list_ending(counters, style);
}

std::string local_adapters_text(const Json& local_adapters, const Style& style) {
  if (local_adapters.is_null() || local_adapters.at("items").empty()) return "";
  Table table({"LOCAL ADAPTER", "LINK>", "PCIE NOW", "CARRIES>", "ADAPTER CAN", "SLOT CAN",
               "NUMA NODE>", "NEAR CPUS", ""});
  for (const Json& adapter : local_adapters.at("items")) {
    const Json& pcie = adapter.at("pcie");
    table.add({cell(adapter.at("device")), cell(adapter.at("link_rate_gbps"), gbps_text),
               pcie_cell(pcie, "generation", "width"),
               pcie.is_null() ? "?" : cell(pcie.at("data_rate_gbps"), gbps_text),
               pcie_cell(pcie, "max_generation", "max_width"),
               pcie_cell(pcie, "slot_generation", "slot_width"), cell(adapter.at("numa_node")),
               cell(adapter.at("near_cpus")),
               adapter.at("limited_by_pcie") == true
                   ? style.paint(Tone::yellow, "<- PCIe is slower than the link")
                   : ""});
  }
  return table.text(style) + wrapped(cell(local_adapters.at("note")));
}

}  // namespace ibatlas
