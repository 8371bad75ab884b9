#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "api/routes/dispatch/call.hpp"
#include "storage/history.hpp"
#include "topology/formats/json.hpp"
#include "topology/formats/style.hpp"

// Parameters that many routes share. As with Call's own readers, a wrong one is recorded there.
namespace ibatlas {

std::optional<ResolvedRef> read_ref(Call& call, std::string_view name,
                                    std::string_view fallback = "latest");
// Null if the call has failed, which spares it the loading.
AtlasPtr load_atlas(Call& call, const std::optional<ResolvedRef>& at);
// {"id", "time", "complete", "clamped"}
Json snapshot_head_json(const ResolvedRef& at);
// An object with that as its "snapshot".
Json about_snapshot(const ResolvedRef& at);

// since and until.
TimeQuery read_time_range(Call& call);
// The same, with order, limit and cursor.
TimeQuery read_time_query(Call& call);

// format=text and full. Empty if JSON is wanted.
std::optional<Style> read_text_style(Call& call);

// A page of a list that is held in memory.
struct Slice {
  // Null for a list that is of no snapshot. A cursor names the snapshot of the first page, so that
  // the pages fit together even if the fabric changes between them.
  std::optional<ResolvedRef> at;
  size_t first = 0;
  size_t limit = kDefaultLimit;

  std::string cursor_at(size_t position) const;
  // That page of `count` items. `item` must own what it uses.
  http::Response reply(size_t count, std::function<Json(size_t)> item) const;
  http::Response reply(const Json& head, size_t count, std::function<Json(size_t)> item) const;
};

// limit and cursor.
Slice read_slice(Call& call);
// The same, with at.
Slice read_snapshot_slice(Call& call);

// Tells what touches the NODE[:PORT] of a `node` parameter. Without one, everything does.
class NodeFilter {
 public:
  // `atlas` is null if the call has failed.
  NodeFilter(Call& call, const AtlasPtr& atlas);

  const std::optional<Selection>& selection() const { return selection_; }
  bool admits(Guid node, std::optional<uint8_t> port) const;
  bool admits(PortRef end) const { return admits(end.node, end.port); }

 private:
  std::optional<Selection> selection_;
};

}  // namespace ibatlas
