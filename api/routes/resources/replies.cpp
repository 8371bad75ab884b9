#include "api/routes/resources/replies.hpp"

#include <utility>

#include "topology/formats/json_values.hpp"

namespace ibatlas {

http::Response text_reply(std::string body, std::string_view content_type) {
  return {.headers = {{"Content-Type", std::string(content_type)}}, .body = std::move(body)};
}

http::Response json_reply(const Json& document) {
  return text_reply(dump_json(document) + '\n', kJsonType);
}

http::Response stream_reply(TextStream stream, std::string_view content_type) {
  return {.headers = {{"Content-Type", std::string(content_type)}}, .stream = std::move(stream)};
}

http::Response list_reply(const Json& head, size_t count, std::function<Json(size_t)> item,
                          const std::optional<std::string>& next) {
  std::string opening = "{";
  for (const auto& member : head.items()) {
    opening += dump_json(member.key()) + ':' + dump_json(member.value()) + ',';
  }
  opening += "\"items\":[";
  return stream_reply(
      [opening, closing = "],\"next\":" + dump_json(Json(next)) + "}\n", count,
       item = std::move(item), done = size_t{0}](std::string& out) mutable {
        if (done == 0) out += opening;
        if (done == count) {
          out += closing;
          return false;
        }
        if (done > 0) out += ',';
        out += dump_json(item(done++));
        return true;
      },
      kJsonType);
}

}  // namespace ibatlas
