#include "daemon/cli/program.hpp"

int main(int argc, char** argv) { return ibatlas::cli::run_program({argv + 1, argv + argc}); }
