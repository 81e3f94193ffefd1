function(natgrad_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-sign-compare
    $<$<BOOL:${NATGRAD_WERROR}>:-Werror>)
endfunction()

# Lets `target`, and whatever links it, include `folder` by its path from the project's root.
# The root itself is on no include path, so an include against the dependency rules does not compile.
function(natgrad_expose target folder)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${folder})
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET path PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${folder} ${root}/${path} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# A static library of every source file in and below `folder`.
function(natgrad_library target folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  string(REGEX REPLACE "/$" "" folder ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_library(${target} STATIC ${sources})
  natgrad_expose(${target} ${folder})
  natgrad_warnings(${target})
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
  target_include_directories(${target} SYSTEM PUBLIC ${out})
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf)
endfunction()
