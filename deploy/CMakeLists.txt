# The man page and the completion are written from the program's own table of commands.
add_executable(write_manual manual/main.cpp)
ibatlas_add_sources(write_manual ${CMAKE_CURRENT_SOURCE_DIR}/manual)
target_include_directories(write_manual PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(write_manual PRIVATE ibatlas_daemon)
target_compile_options(write_manual PRIVATE -O0)
foreach(page IN ITEMS ibatlas.1 ibatlas.bash)
  add_custom_command(OUTPUT ${page}
    COMMAND write_manual ${CMAKE_CURRENT_SOURCE_DIR}/manual/${page} ${page}
    DEPENDS write_manual manual/${page} VERBATIM)
endforeach()
add_custom_target(manual ALL DEPENDS ibatlas.1 ibatlas.bash)

# systemd and udev read lib/, also on systems that keep libraries in lib64/.
set(IBATLAS_UNIT_DIR lib/systemd/system CACHE STRING "Where to install the systemd units")
set(IBATLAS_SYSUSERS_DIR lib/sysusers.d CACHE STRING "Where to install the sysusers.d file")
set(IBATLAS_UDEV_DIR lib/udev/rules.d CACHE STRING "Where to install the udev rule")

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS ibatlas)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ibatlas.bash
  DESTINATION ${data}/bash-completion/completions RENAME ibatlas)
install(FILES systemd/sysusers.conf DESTINATION ${IBATLAS_SYSUSERS_DIR} RENAME ibatlas.conf)
install(FILES udev/60-ibatlas.rules DESTINATION ${IBATLAS_UDEV_DIR})
install(FILES ibatlas.toml prometheus/alerts.yml prometheus/prometheus.yml grafana/dashboard.json
  DESTINATION ${data}/ibatlas)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/openapi.yaml
  DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

configure_file(install_for_prefix.cmake.in install_for_prefix.cmake @ONLY)
set(steps "include(\"${CMAKE_CURRENT_BINARY_DIR}/install_for_prefix.cmake\")")
install(CODE "${steps}\ninstall_units_and_man_page()")
install(CODE "${steps}\ninstall_configuration()" COMPONENT configuration)

set(CPACK_PACKAGE_VENDOR "The ibatlas maintainers")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION "\
ibatlas discovers an InfiniBand subnet, keeps the history of its cables, and
reports what changed and what is wrong: on the command line, over HTTP, in a
browser and to Prometheus. It only reads the fabric.")
set(CPACK_PACKAGE_FILE_NAME ibatlas-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/package_layout.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/package_modes.cmake)

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# useradd for the system user, and /bin/kill for `systemctl reload`.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "passwd, procps")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "rdma-core, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, prometheus")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
