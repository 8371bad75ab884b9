add_executable(history_bench EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/history_bench.cpp)
target_link_libraries(history_bench PRIVATE ibatlas_daemon spdlog::spdlog)
target_include_directories(history_bench PRIVATE ${PROJECT_SOURCE_DIR})
# Unlike the tests, it is timed.
target_compile_options(history_bench PRIVATE -O2)
