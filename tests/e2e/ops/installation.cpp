#include "tests/e2e/ops/installation.hpp"

#include <iterator>
#include <sstream>
#include <stdexcept>

#include <fmt/core.h>

namespace ibatlas::test {

std::filesystem::path deploy_file(std::string_view name) { return source_dir() / "deploy" / name; }

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Words words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string with_replaced(std::string text, std::string_view old, std::string_view with) {
  size_t at = text.find(old);
  if (at == std::string::npos) throw std::runtime_error(fmt::format("no {} in {}", old, text));
  for (; at != std::string::npos; at = text.find(old, at + with.size())) {
    text.replace(at, old.size(), with);
  }
  return text;
}

std::string output_of(const Words& command, const Launch& launch) {
  const Finished end = run(command, launch);
  if (end.status == 0) return end.out;
  throw std::runtime_error(
      fmt::format("{} exited with {}:\n{}{}", command.front(), end.status, end.out, end.err));
}

Words unit_values(const std::filesystem::path& unit, std::string_view key) {
  Words values;
  for (const std::string& line : lines_of(file_text(unit))) {
    if (line.starts_with(fmt::format("{}=", key))) values.push_back(line.substr(key.size() + 1));
  }
  return values;
}

// DESTDIR keeps even a build with absolute folders out of the real system, and the link makes the
// paths that are written into the units lead somewhere.
Installation::Installation() {
  install_again();
  const std::filesystem::path prefix = folder_ / "prefix";
  std::filesystem::create_directory_symlink(folder_ / "root" / prefix.relative_path(), prefix);
}

// This is the script that `cmake --install` runs, less its manifest in the build tree.
void Installation::install_again() const {
  output_of({"cmake", "-DCMAKE_INSTALL_PREFIX=" + (folder_ / "prefix").string(), "-P",
             ibatlas_binary().parent_path() / "deploy/cmake_install.cmake"},
            {.environment = {{"DESTDIR", folder_ / "root"}}});
}

std::filesystem::path Installation::file(std::string_view name) const {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_ / "root")) {
    if (entry.path().string().ends_with(fmt::format("/{}", name))) return entry.path();
  }
  throw std::runtime_error(fmt::format("{} was not installed", name));
}

std::filesystem::path Installation::configuration() const {
  const std::string command = unit_values(file("ibatlas.service"), "ExecStart").at(0);
  return folder_ / "root" / std::filesystem::path(words_of(command).back()).relative_path();
}

}  // namespace ibatlas::test
