#include "tests/support/environment.hpp"

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <random>
#include <sstream>
#include <system_error>
#include <thread>

namespace ibatlas::test {
namespace {

std::filesystem::path test_program_dir() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace

uint64_t seed() {
  const char* given = std::getenv("IBATLAS_SEED");
  const uint64_t value = given ? std::stoull(given) : std::random_device()();
  std::cout << "IBATLAS_SEED=" << value << std::endl;
  return value;
}

std::filesystem::path source_dir() { return file_text(test_program_dir() / "source-dir"); }

std::filesystem::path ibatlas_binary() { return test_program_dir().parent_path() / "ibatlas"; }

std::optional<std::filesystem::path> real_fabric(std::string_view name) {
  const char* folder = std::getenv("IBATLAS_REAL_FABRICS");
  if (!folder || *folder == '\0') return std::nullopt;
  return std::filesystem::absolute(folder) / name;
}

std::string file_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

TempDir::TempDir() {
  std::string name = std::filesystem::temp_directory_path() / "ibatlas-test-XXXXXX";
  if (!mkdtemp(name.data())) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempDir::write(std::string_view name, std::string_view content) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace ibatlas::test
