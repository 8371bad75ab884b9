# CPack makes folders under the packager's umask, and a strict one would lock the daemon's user out.
execute_process(COMMAND chmod -R go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
