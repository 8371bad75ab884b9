#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ibatlas {

// Set `key` to `value`, or delete it if there is none. Both are UTF-8.
struct MemoryEdit {
  std::string key;
  std::optional<std::string> value;
  bool operator==(const MemoryEdit&) const = default;
};

// Strings by key, which knows the keys that have changed since they were last stored.
class Notebook {
 public:
  using Entry = std::pair<std::string, std::string>;

  Notebook() = default;
  explicit Notebook(std::map<std::string, std::string> stored) : entries_(std::move(stored)) {}

  // Null if absent. Valid until that key is set or erased.
  const std::string* find(const std::string& key) const;
  // Copies of the entries whose keys start with `prefix`, so that the caller may edit as it goes.
  std::vector<Entry> starting_with(std::string_view prefix) const;

  void set(const std::string& key, std::string value);
  bool erase(const std::string& key);  // False if absent.

  std::vector<MemoryEdit> take_edits();

 private:
  std::map<std::string, std::string> entries_;
  std::set<std::string> edited_;
};

}  // namespace ibatlas
