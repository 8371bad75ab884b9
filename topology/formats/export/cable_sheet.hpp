#pragma once

#include "topology/formats/text_stream.hpp"
#include "topology/naming/atlas.hpp"

namespace ibatlas {

// Every cable as a row of CSV, in a form that read_plan accepts.
TextStream cable_sheet_stream(AtlasPtr atlas);

}  // namespace ibatlas
