# CPack reads this once for each kind of package.

if(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_SET_DESTDIR ON)
  set(CPACK_INSTALL_PREFIX /usr)
  set(CPACK_CUSTOM_INSTALL_VARIABLES IBATLAS_GZIP_MAN_PAGE=ON)
else()
  # A tarball is unpacked into /usr/local. It holds the sample but no live configuration, so that
  # unpacking a newer one overwrites no settings.
  set(CPACK_CUSTOM_INSTALL_VARIABLES IBATLAS_FINAL_PREFIX=/usr/local)
  list(TRANSFORM CPACK_INSTALL_CMAKE_PROJECTS REPLACE "^ALL$" program)
endif()
