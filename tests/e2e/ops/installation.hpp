#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tests/support/process.hpp"

namespace ibatlas::test {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

std::filesystem::path deploy_file(std::string_view name);

Words lines_of(const std::string& text);
Words words_of(const std::string& text);
// Throws if `old` is not in the text, so that a test never runs on something else than it meant.
std::string with_replaced(std::string text, std::string_view old, std::string_view with);

// Returns stdout, and throws with both outputs unless the program exits with 0.
std::string output_of(const Words& command, const Launch& launch = {});

// What each line `key=...` of a unit assigns, in order.
Words unit_values(const std::filesystem::path& unit, std::string_view key);

// This build, installed under a temporary prefix.
class Installation {
 public:
  Installation();

  void install_again() const;
  // The installed file whose path ends so. Distributions differ in where each one goes.
  std::filesystem::path file(std::string_view name) const;
  // The live configuration, as the unit names it.
  std::filesystem::path configuration() const;

 private:
  TempDir folder_;
};

}  // namespace ibatlas::test
