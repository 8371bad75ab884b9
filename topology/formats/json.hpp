#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace ibatlas {

// The one JSON type. Headers take it from here; sources that use it include json_values.hpp.
using Json = nlohmann::ordered_json;

// Unlike Json::dump(), this never throws on invalid UTF-8, which node descriptions can hold.
// The text is ASCII, so that no description can steer the terminal of someone who uses curl.
std::string dump_json(const Json& value, int indent = -1);

// A string, made printable, or a number.
std::string shown(const Json& value, std::string_view if_null = "-");

}  // namespace ibatlas
