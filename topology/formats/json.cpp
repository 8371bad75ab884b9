#include "topology/formats/json.hpp"

#include <cmath>

#include "topology/formats/json_values.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

std::string shown(const Json& value, std::string_view if_null) {
  if (value.is_null()) return std::string(if_null);
  return printable(value.is_string() ? value.get<std::string>() : dump_json(value));
}

void to_json(Json& json, Guid guid) { json = to_string(guid); }
void to_json(Json& json, Lid lid) { json = lid.value; }

Json json_number(std::optional<double> value) {
  constexpr double kLargestExactInteger = 9e15;
  if (!value) return nullptr;
  if (std::abs(*value) < kLargestExactInteger && *value == std::trunc(*value)) {
    return static_cast<int64_t>(*value);
  }
  return *value;
}

}  // namespace ibatlas
