#pragma once

#include <string_view>

namespace ibatlas {

std::string_view program_version();

}  // namespace ibatlas
