#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace ibatlas::test {

// IBATLAS_SEED, or else a fresh one. It is printed, so that a failure can be repeated.
uint64_t seed();

std::filesystem::path source_dir();
std::filesystem::path ibatlas_binary();
// A file in the folder that IBATLAS_REAL_FABRICS names. Skip the test if this is empty.
std::optional<std::filesystem::path> real_fabric(std::string_view name);

std::string file_text(const std::filesystem::path& path);

// Polls until `condition` holds. False if it still does not after a generous limit.
bool eventually(const std::function<bool()>& condition);

// A folder that is removed with this object.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  std::filesystem::path write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace ibatlas::test
