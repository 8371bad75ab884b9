#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/http/message.hpp"
#include "storage/records.hpp"
#include "topology/formats/json_values.hpp"

namespace ibatlas {

constexpr std::string_view kJsonType = "application/json";
constexpr std::string_view kTextType = "text/plain; charset=utf-8";

http::Response text_reply(std::string body, std::string_view content_type = kTextType);
http::Response json_reply(const Json& document);
http::Response stream_reply(TextStream stream, std::string_view content_type);

// The members of `head`, then "items" and "next". Items are made one at a time as the client reads,
// so `item` must own what it uses.
http::Response list_reply(const Json& head, size_t count, std::function<Json(size_t)> item,
                          const std::optional<std::string>& next);

// The same for a page that storage made.
template <typename Item>
http::Response page_reply(const Json& head, Page<Item> page, Json (*item_json)(const Item&)) {
  const size_t count = page.items.size();
  const auto items = std::make_shared<const std::vector<Item>>(std::move(page.items));
  return list_reply(
      head, count, [items, item_json](size_t i) { return item_json(items->at(i)); }, page.next);
}

}  // namespace ibatlas
