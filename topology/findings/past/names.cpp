#include "topology/findings/past/notes.hpp"
#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

constexpr std::string_view kNamePrefix = "name/";

std::string name_key(Guid guid) { return std::string(kNamePrefix) + to_string(guid); }

bool has_real_name(const Node* node) {
  return node && node->type == NodeType::ca && node->description &&
         !is_factory_description(*node->description);
}

bool note_name(Notebook& notebook, const Node* before, const Node* after, Time now) {
  if (has_real_name(after)) return !has_real_name(before) && notebook.erase(name_key(after->guid));
  if (!has_real_name(before)) return false;
  notebook.set(name_key(before->guid),
               join_fields({printable(*before->description), time_field(now)}));
  return true;
}

}  // namespace

bool note_names(Notebook& notebook, const Snapshot& previous, const Snapshot& next, Time now) {
  bool changed = false;
  auto old = previous.nodes.begin();
  for (const NodePtr& node : next.nodes) {
    for (; old != previous.nodes.end() && *old != node && (*old)->guid < node->guid; ++old) {
      changed |= note_name(notebook, old->get(), nullptr, now);
    }
    const bool known = old != previous.nodes.end() && (*old == node || (*old)->guid == node->guid);
    const Node* before = known ? (old++)->get() : nullptr;
    if (before != node.get()) changed |= note_name(notebook, before, node.get(), now);
  }
  for (; old != previous.nodes.end(); ++old)
    changed |= note_name(notebook, old->get(), nullptr, now);
  if (!changed) return false;

  for (const auto& [key, note] : notebook.starting_with(kNamePrefix)) {
    if (now - parse_time_field(split_fields(note, 2)[1]) < kLongestAbsence) continue;
    const auto guid = parse_guid(key.substr(kNamePrefix.size()));
    if (!guid || !next.node(*guid)) notebook.erase(key);
  }
  return true;
}

NameMapPtr noted_names(const Notebook& notebook) {
  NameMap names;
  for (const auto& [key, note] : notebook.starting_with(kNamePrefix)) {
    const auto guid = parse_guid(key.substr(kNamePrefix.size()));
    if (guid) names.emplace(*guid, split_fields(note, 1)[0]);
  }
  return names.empty() ? nullptr : std::make_shared<const NameMap>(std::move(names));
}

}  // namespace ibatlas
