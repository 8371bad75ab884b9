#include "topology/formats/export/json_writer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "topology/formats/json_values.hpp"

namespace ibatlas {

void JsonWriter::value(int64_t number) { literal(std::to_string(number)); }

void JsonWriter::value(double number) { literal(fmt::format("{}", number)); }

void JsonWriter::value(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    literal("\"");
    out_.append(text).append(1, '"');
  } else {
    // As ASCII, so that nothing in a description reaches a terminal as a control character.
    literal(Json(text).dump(-1, ' ', true, Json::error_handler_t::replace));
  }
}

}  // namespace ibatlas
