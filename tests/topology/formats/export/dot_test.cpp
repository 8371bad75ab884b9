#include <gmock/gmock.h>

#include "tests/topology/formats/samples.hpp"
#include "topology/formats/export/diagram.hpp"
#include "topology/model/fabric_draft.hpp"

namespace ibatlas::test {
namespace {

using testing::HasSubstr;

TEST(Dot, ParallelCablesAreOneLineAndTiersAreRanks) {
  const std::string text = exported(fat_tree(4, 2).snapshot(), ExportFormat::dot);
  EXPECT_THAT(text, HasSubstr("label=\"2 links, 400 Gb/s\""));
  EXPECT_THAT(text, HasSubstr("subgraph tier3 {\n    rank=same;\n    s8 [label=\"core-00-00\""));
  EXPECT_THAT(text, HasSubstr("label=\"2 adapters\\nnode00001\""));
}

TEST(Dot, DescriptionsStayText) {
  FabricDraft draft(fabric_of(kBaseDump));
  draft.node(kLeaf).description = "a\"]; \\N &lt;\n";
  EXPECT_THAT(exported(draft.snapshot(), ExportFormat::dot),
              HasSubstr(R"(label="a\"]; \\N &amp;lt;")"));
}

TEST(Dot, ALargeFabricIsFoldedWithoutLosingALink) {
  const AtlasPtr atlas = make_atlas(fat_tree(16, 4).snapshot());
  const Diagram diagram = make_diagram(*atlas);

  size_t links = 0;
  for (const auto& [ends, strand] : diagram.strands) links += strand.links;
  for (const Shape& shape : diagram.shapes) links += shape.to_adapters.links;
  EXPECT_EQ(links, links_of(atlas->snapshot()).size());
  EXPECT_EQ(diagram.shapes.front().names.size(), 8U);
  EXPECT_LT(diagram.strands.size(), 100U);
}

}  // namespace
}  // namespace ibatlas::test
