# `cpack` makes two Debian packages: natgrad, and libnatgrad-dev for C++ programs.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The natgrad developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "optimizer for slow simulators")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# Whatever the builder's umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME natgrad)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION science)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS "nec2c, ngspice")
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION
  "The server, the worker and the command line, with the manual, protos and examples.")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libnatgrad-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SUGGESTS natgrad)
# gRPC's CMake files refuse to load without its protoc plugins.
string(JOIN ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
  coinor-libclp-dev libabsl-dev libeigen3-dev libgrpc++-dev liblapacke-dev libmuparser-dev
  libnlopt-dev libopenblas-dev libprotobuf-dev libqhull-dev pkgconf protobuf-compiler-grpc)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION
  "The C++ client and the algorithms as static libraries, with headers and CMake files.")

include(CPack)
