#include "topology/findings/past/notes.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "topology/formats/json_values.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {

std::string join_fields(std::initializer_list<std::string_view> fields) {
  return fmt::format("{}", fmt::join(fields, "\t"));
}

std::vector<std::string_view> split_fields(std::string_view note, size_t count) {
  std::vector<std::string_view> fields(count);
  for (std::string_view& field : fields) {
    field = note.substr(0, note.find('\t'));
    note.remove_prefix(std::min(field.size() + 1, note.size()));
  }
  return fields;
}

std::string time_field(Time time) { return std::to_string(time.time_since_epoch().count()); }

Time parse_time_field(std::string_view field) {
  return Time(Duration(parse_integer<int64_t>(field).value_or(0)));
}

std::string places_field(const std::vector<Place>& places) {
  Json json = Json::array();
  for (const Place& place : places) json.push_back(place_json(place));
  return dump_json(json);
}

std::vector<Place> parse_places_field(std::string_view field) {
  try {
    std::vector<Place> places;
    for (const Json& place : Json::parse(field)) places.push_back(place_from_json(place));
    return places;
  } catch (const std::exception&) {
    return {};
  }
}

bool names_port(const std::vector<Place>& places, Guid node, std::optional<uint8_t> port) {
  return std::ranges::any_of(places, [&](const Place& place) {
    return place.node == node && (!port || !place.port || place.port == port);
  });
}

}  // namespace ibatlas
