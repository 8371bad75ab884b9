#include "daemon/service/version.hpp"

namespace ibatlas {

std::string_view program_version() { return IBATLAS_VERSION; }

}  // namespace ibatlas
