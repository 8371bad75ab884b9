ibatlas_add_layer(api)
target_link_libraries(ibatlas_api
  PUBLIC ibatlas_storage
  PRIVATE Boost::url OpenSSL::SSL PkgConfig::PROMETHEUS spdlog::spdlog Threads::Threads ZLIB::ZLIB)
