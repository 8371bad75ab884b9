# Adds every .cpp file below `folder` to `target`, as unity files. Parsing and instantiating the
# libraries' templates costs far more than our own code does, so each subfolder of `folder` is one
# unit, with all that is below it. Names in anonymous namespaces must be unique within a layer.
function(ibatlas_add_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH parent)
    cmake_path(RELATIVE_PATH parent BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE group)
    if(IBATLAS_WHOLE_LAYERS)
      set(group ${target})
    elseif(NOT CMAKE_BUILD_TYPE STREQUAL Debug) # That keeps a unit for each folder, to rebuild less.
      string(REGEX MATCH "^(storage|[^/]+/[^/]+)" group ${group})
    endif()
    string(MAKE_C_IDENTIFIER ${group} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${IBATLAS_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# Makes the current folder the library ibatlas_<name>. Its headers are reached through a directory
# that holds this layer alone, so including a layer that is not linked fails to compile.
function(ibatlas_add_layer name)
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)
  add_library(ibatlas_${name} STATIC)
  ibatlas_add_sources(ibatlas_${name} ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(ibatlas_${name} PUBLIC ${root})
endfunction()
