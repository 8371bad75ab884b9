#pragma once

#include "tests/support/process.hpp"

namespace ibatlas::test {

// Options for `serve` whose first sweep waits minutes for a silent adapter, on any machine.
Words endless_sweep(const TempDir& folder);

}  // namespace ibatlas::test
