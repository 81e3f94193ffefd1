# What `cmake --install` puts in place. The component `runtime` is the program with its manual,
# protos and examples, and `development` is what `find_package(natgrad)` needs.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(shared_dir ${CMAKE_INSTALL_DATADIR}/natgrad)
install(TARGETS natgrad COMPONENT runtime)
install(DIRECTORY proto/natgrad DESTINATION ${shared_dir}/proto COMPONENT runtime)
# Running an example in the checkout leaves files that are no part of it.
install(DIRECTORY deploy docs examples DESTINATION ${shared_dir} COMPONENT runtime USE_SOURCE_PERMISSIONS
  REGEX "/(__pycache__|[.]env|secrets|natgrad-data|node_modules|go/natgrad|java/target|cpp/build)$" EXCLUDE)
install(FILES README.md LICENSE DESTINATION ${shared_dir} COMPONENT runtime)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT runtime)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/natgrad)

# Installs natgrad_NAME as natgrad::NAME for each NAME, in a file that can be loaded on its own.
function(natgrad_export part)
  foreach(name ${ARGN})
    set_target_properties(natgrad_${name} PROPERTIES EXPORT_NAME ${name})
    target_compile_features(natgrad_${name} INTERFACE cxx_std_20)
    install(TARGETS natgrad_${name} EXPORT natgrad-${part} COMPONENT development
      INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endforeach()
  install(EXPORT natgrad-${part} NAMESPACE natgrad:: DESTINATION ${config_dir}
    COMPONENT development)
endfunction()

natgrad_export(base base)
natgrad_export(core core)
natgrad_export(client proto grpc client)

write_basic_package_version_file(natgrad-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/natgrad-config.cmake ${PROJECT_BINARY_DIR}/natgrad-config-version.cmake
  DESTINATION ${config_dir} COMPONENT development)

set(staged_headers ${PROJECT_BINARY_DIR}/staged-headers)
install(CODE "
  include(\"${PROJECT_SOURCE_DIR}/cmake/headers.cmake\")
  natgrad_stage_headers(\"${PROJECT_SOURCE_DIR}\" \"${staged_headers}\")"
  COMPONENT development)
install(DIRECTORY ${staged_headers}/ ${PROJECT_BINARY_DIR}/generated/natgrad_proto/
  TYPE INCLUDE COMPONENT development FILES_MATCHING PATTERN *.h)
