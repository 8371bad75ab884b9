#pragma once

#include <string>
#include <vector>

namespace ibatlas::cli {

// Runs the command that `words` name, reports whatever goes wrong, and gives the exit status.
int run_program(std::vector<std::string> words);

}  // namespace ibatlas::cli
