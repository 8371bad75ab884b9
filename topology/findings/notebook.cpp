#include "topology/findings/notebook.hpp"

namespace ibatlas {

const std::string* Notebook::find(const std::string& key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

std::vector<Notebook::Entry> Notebook::starting_with(std::string_view prefix) const {
  std::vector<Entry> found;
  for (auto entry = entries_.lower_bound(std::string(prefix));
       entry != entries_.end() && entry->first.starts_with(prefix); ++entry) {
    found.emplace_back(*entry);
  }
  return found;
}

void Notebook::set(const std::string& key, std::string value) {
  const auto [entry, added] = entries_.try_emplace(key);
  if (!added && entry->second == value) return;
  entry->second = std::move(value);
  edited_.insert(key);
}

bool Notebook::erase(const std::string& key) {
  if (!entries_.contains(key)) return false;
  edited_.insert(key);
  entries_.erase(key);
  return true;
}

std::vector<MemoryEdit> Notebook::take_edits() {
  std::vector<MemoryEdit> edits;
  for (const std::string& key : std::exchange(edited_, {})) {
    const std::string* value = find(key);
    edits.push_back({key, value ? std::optional(*value) : std::nullopt});
  }
  return edits;
}

}  // namespace ibatlas
