function(natgrad_warnings target)
  # GCC 12 gives -Wrestrict for correct uses of std::string.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-sign-compare
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
    $<$<BOOL:${NATGRAD_WERROR}>:-Werror>)
endfunction()

set(NATGRAD_APART "" CACHE STRING "Folders being edited, whose files are compiled one by one")

# Adds every source file in and below `folder`. Most compile time goes to the headers of gRPC and
# Eigen, so each folder is one translation unit, in which private names must not clash.
function(natgrad_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH group)
    cmake_path(RELATIVE_PATH group BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    if(NOT group IN_LIST NATGRAD_APART)
      string(MAKE_C_IDENTIFIER ${group} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  natgrad_expose(${target} ${folder})
  natgrad_warnings(${target})
endfunction()

# Lets `target`, and whatever links it, include `folder` by its path from the project's root.
# The root itself is on no include path, so an include against the dependency rules does not compile.
function(natgrad_expose target folder)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${folder})
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET path PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${folder} ${root}/${path} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()

# A static library of every source file in and below `folder`.
function(natgrad_library target folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  string(REGEX REPLACE "/$" "" folder ${folder})
  add_library(${target} STATIC)
  natgrad_sources(${target} ${folder})
endfunction()

# A static library of generated code. MESSAGES and SERVICES are files below ROOT.
function(natgrad_proto_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ROOT" "MESSAGES;SERVICES")
  set(out ${PROJECT_BINARY_DIR}/generated/${target})
  file(MAKE_DIRECTORY ${out})
  file(GLOB api CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/natgrad/v1/*.proto)
  add_library(${target} STATIC)
  foreach(kind MESSAGES SERVICES)
    if(kind STREQUAL MESSAGES)
      set(suffix pb)
      set(generator --cpp_out=${out})
    else()
      set(suffix grpc.pb)
      set(generator --grpc_out=${out} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    endif()
    foreach(file ${arg_${kind}})
      string(REGEX REPLACE "proto$" ${suffix} stem ${out}/${file})
      add_custom_command(
        OUTPUT ${stem}.cc ${stem}.h
        COMMAND protobuf::protoc ${generator} -I ${arg_ROOT} -I ${PROJECT_SOURCE_DIR}/proto
                ${arg_ROOT}/${file}
        DEPENDS ${arg_ROOT}/${file} ${api})
      target_sources(${target} PRIVATE ${stem}.cc)
    endforeach()
  endforeach()
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf)
endfunction()
