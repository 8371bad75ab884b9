ibatlas_add_layer(topology)
target_link_libraries(ibatlas_topology
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json tl::expected
  PRIVATE Boost::headers PkgConfig::RE2 ZLIB::ZLIB)
