#pragma once

#include "topology/formats/text_stream.hpp"
#include "topology/naming/atlas.hpp"

namespace ibatlas {

// What ibnetdiscover would print, with what is unknown in annotations. It builds no index.
TextStream ibnetdiscover_stream(AtlasPtr atlas);

}  // namespace ibatlas
