// A change as the API shows it, and as the database keeps it.
#include <array>
#include <memory>
#include <stdexcept>

#include <fmt/core.h>

#include "topology/diff/diff_format.hpp"
#include "topology/formats/json_values.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

struct PlaceField {
  const char* name;
  const char* code;  // In the database.
  std::optional<Place> Change::*member;
};
constexpr std::array<PlaceField, 4> kPlaceFields{{{"node", "n", &Change::node},
                                                  {"previous_node", "o", &Change::previous_node},
                                                  {"attached_to", "a", &Change::attached_to},
                                                  {"previous_peer", "p", &Change::previous_peer}}};

struct CablesField {
  const char* name_of_one;
  const char* name_of_two;
  const char* code;
  std::vector<Cable> Change::*member;
};
constexpr std::array<CablesField, 2> kCablesFields{
    {{"link", "links", "l", &Change::links},
     {"previous_link", "previous_links", "m", &Change::previous_links}}};

struct ValueField {
  const char* name;
  const char* lmc_name;
  const char* code;
  std::optional<std::string> Change::*member;
};
constexpr std::array<ValueField, 2> kValueFields{
    {{"from", "from_lmc", "f", &Change::from}, {"to", "to_lmc", "t", &Change::to}}};

const Json* member_of(const Json& json, const char* name) {
  const auto found = json.find(name);
  return found == json.end() || found->is_null() ? nullptr : &*found;
}

LinkRate rate_from_label(const std::string& label) {
  const auto rate = parse_link_rate(label);
  if (!rate) throw std::invalid_argument("not a link rate");
  return *rate;
}

Json cable_json(const Cable& cable) {
  const LinkRate& rate = cable.rate;
  Json json;
  json["a"] = place_json(cable.a);
  json["b"] = place_json(cable.b);
  json["width"] = rate.lanes() == 0 ? Json() : Json(fmt::format("{}x", rate.lanes()));
  json["speed"] = rate.speed_label().empty() ? Json() : Json(rate.speed_label());
  json["rate_gbps"] = json_number(rate.gbps());
  return json;
}

Cable cable_from_json(const Json& json) {
  const Json* width = member_of(json, "width");
  const Json* speed = member_of(json, "speed");
  return {place_from_json(json.at("a")), place_from_json(json.at("b")),
          rate_from_label((width ? width->get<std::string>() : "?x") +
                          (speed ? speed->get<std::string>() : "?"))};
}

void add_value(Json& json, const Change& change, const ValueField& field) {
  const std::optional<std::string>& value = change.*field.member;
  if (change.kind != ChangeKind::lid_changed || !value) {
    json[field.name] = value;
    return;
  }
  const size_t slash = value->find('/');
  json[field.name] = parse_integer<unsigned>(value->substr(0, slash));
  if (slash != std::string::npos) {
    json[field.lmc_name] = parse_integer<unsigned>(value->substr(slash + 1));
  }
}

DoubtReason reason_from_name(const std::string& name) {
  for (auto each = static_cast<uint8_t>(DoubtReason::no_answer);
       each <= static_cast<uint8_t>(DoubtReason::cut_off); ++each) {
    if (to_string(DoubtReason{each}) == name) return DoubtReason{each};
  }
  throw std::invalid_argument("not a reason");
}

// Throws unless the change has what change_text reads for its kind.
Change checked(Change change) {
  const ChangeKind kind = change.kind;
  const bool of_link = to_string(kind).starts_with("link");
  const size_t links = kind == ChangeKind::links_swapped ? 2 : of_link ? 1 : 0;
  const bool compares = kind == ChangeKind::links_swapped || kind == ChangeKind::link_moved ||
                        kind == ChangeKind::link_degraded || kind == ChangeKind::link_upgraded;
  if (change.node.has_value() == of_link || change.links.size() != links ||
      change.previous_links.size() != (compares ? links : 0) ||
      (kind == ChangeKind::node_replaced && !change.previous_node)) {
    throw std::invalid_argument(fmt::format("an incomplete {}", to_string(kind)));
  }
  return change;
}

Json pack_place(const Place& place) {
  return Json::array({fmt::format("{:x}", place.node.value), place.port,
                      static_cast<unsigned>(place.type), place.name, place.host});
}

Place unpack_place(const Json& json) {
  const auto type = json.at(2).get<NodeType>();
  if (type < NodeType::ca || type > NodeType::router) throw std::invalid_argument("not a type");
  Place place{.node = parse_guid(json.at(0).get<std::string>()).value(),
              .type = type,
              .name = json.at(3).get<std::string>()};
  if (!json.at(1).is_null()) place.port = json.at(1).get<uint8_t>();
  if (!json.at(4).is_null()) place.host = json.at(4).get<std::string>();
  return place;
}

Change unpack_change(const Json& json) {
  Change change{.kind = json.at("k").get<ChangeKind>()};
  for (const PlaceField& field : kPlaceFields) {
    if (const Json* place = member_of(json, field.code))
      change.*field.member = unpack_place(*place);
  }
  for (const CablesField& field : kCablesFields) {
    const Json* cables = member_of(json, field.code);
    if (!cables) continue;
    for (const Json& cable : *cables) {
      (change.*field.member)
          .push_back({unpack_place(cable.at(0)), unpack_place(cable.at(1)),
                      rate_from_label(cable.at(2).get<std::string>())});
    }
  }
  for (const ValueField& field : kValueFields) {
    if (const Json* text = member_of(json, field.code))
      change.*field.member = text->get<std::string>();
  }
  if (const Json* why = member_of(json, "r"))
    change.reason = reason_from_name(why->get<std::string>());
  return checked(std::move(change));
}

Json side_json(const DiffSide& side) {
  Json json;
  json["id"] = side.id;
  json["time"] = side.time;
  json["complete"] = side.complete;
  if (side.clamped) json["clamped"] = true;
  if (side.source) json["source"] = *side.source;
  return json;
}

DiffSide side_from_json(const Json& json) {
  DiffSide side{.complete = json.value("complete", true), .clamped = json.value("clamped", false)};
  if (const Json* id = member_of(json, "id")) side.id = id->get<SnapshotId>();
  if (const Json* time = member_of(json, "time")) side.time = parse_time(time->get<std::string>());
  if (const Json* source = member_of(json, "source")) side.source = source->get<std::string>();
  return side;
}

// Everything but the changes.
Json diff_heading_json(const Diff& diff) {
  Json json;
  json["from"] = side_json(diff.from);
  json["to"] = side_json(diff.to);
  Json& summary = json["summary"] = Json::object();
  for (const auto& [kind, count] : count_kinds(diff.changes)) {
    summary[std::string(to_string(kind))] = count;
  }
  return json;
}

}  // namespace

Json change_json(const Change& change) {
  Json json;
  json["id"] = change.id;
  json["kind"] = to_string(change.kind);
  json["cause"] = change.cause;
  json["text"] = change_text(change);
  for (const PlaceField& field : kPlaceFields) {
    if (change.*field.member) json[field.name] = place_json(*(change.*field.member));
  }
  for (const CablesField& field : kCablesFields) {
    const std::vector<Cable>& cables = change.*field.member;
    if (cables.size() == 1) {
      json[field.name_of_one] = cable_json(cables[0]);
    } else {
      for (const Cable& cable : cables) json[field.name_of_two].push_back(cable_json(cable));
    }
  }
  if (change.from || change.to) {
    for (const ValueField& field : kValueFields) add_value(json, change, field);
  }
  if (change.reason) json["reason"] = to_string(*change.reason);
  return json;
}

Change change_from_json(const Json& json) {
  const auto kind = parse_change_kind(json.at("kind").get<std::string>());
  if (!kind) throw std::invalid_argument(kind.error().message);
  Change change{.id = json.at("id").get<int64_t>(), .kind = *kind};
  if (const Json* cause = member_of(json, "cause")) change.cause = cause->get<int64_t>();
  for (const PlaceField& field : kPlaceFields) {
    if (const Json* at = member_of(json, field.name)) change.*field.member = place_from_json(*at);
  }
  for (const CablesField& field : kCablesFields) {
    std::vector<Cable>& cables = change.*field.member;
    if (const Json* one = member_of(json, field.name_of_one)) cables = {cable_from_json(*one)};
    if (const Json* two = member_of(json, field.name_of_two)) {
      for (const Json& cable : *two) cables.push_back(cable_from_json(cable));
    }
  }
  for (const ValueField& field : kValueFields) {
    const Json* value = member_of(json, field.name);
    if (!value) continue;
    const Json* lmc = member_of(json, field.lmc_name);
    change.*field.member = value->is_string()
                               ? value->get<std::string>()
                               : dump_json(*value) + (lmc ? "/" + dump_json(*lmc) : "");
  }
  if (const Json* why = member_of(json, "reason")) {
    change.reason = reason_from_name(why->get<std::string>());
  }
  return checked(std::move(change));
}

std::string encode_change(const Change& change) {
  Json json;
  json["k"] = static_cast<unsigned>(change.kind);
  for (const PlaceField& field : kPlaceFields) {
    if (change.*field.member) json[field.code] = pack_place(*(change.*field.member));
  }
  for (const CablesField& field : kCablesFields) {
    for (const Cable& cable : change.*field.member) {
      json[field.code].push_back(
          Json::array({pack_place(cable.a), pack_place(cable.b), to_string(cable.rate)}));
    }
  }
  for (const ValueField& field : kValueFields) {
    if (change.*field.member) json[field.code] = *(change.*field.member);
  }
  if (change.reason) json["r"] = to_string(*change.reason);
  return dump_json(json);
}

Result<Change> decode_change(std::string_view encoded) {
  try {
    return unpack_change(Json::parse(encoded));
  } catch (const std::exception& error) {
    return fail(fmt::format("a stored change is damaged: {}", printable(error.what())));
  }
}

Json diff_json(const Diff& diff) {
  Json json = diff_heading_json(diff);
  Json& changes = json["changes"] = Json::array();
  for (const Change& change : diff.changes) changes.push_back(change_json(change));
  return json;
}

TextStream diff_json_stream(Diff diff) {
  return [shared = std::make_shared<const Diff>(std::move(diff)),
          next = size_t{0}](std::string& out) mutable {
    const std::vector<Change>& changes = shared->changes;
    if (next == 0) {
      out += dump_json(diff_heading_json(*shared));
      out.pop_back();
      out += R"(,"changes":[)";
    }
    if (next < changes.size()) {
      out.append(next == 0 ? "" : ",").append(dump_json(change_json(changes[next])));
    }
    if (++next < changes.size()) return true;
    out += "]}\n";
    return false;
  };
}

std::string diff_text(const Json& diff, const Style& style) {
  Diff parsed{side_from_json(diff.at("from")), side_from_json(diff.at("to"))};
  for (const Json& change : diff.at("changes")) parsed.changes.push_back(change_from_json(change));
  return diff_text(parsed, style);
}

}  // namespace ibatlas
