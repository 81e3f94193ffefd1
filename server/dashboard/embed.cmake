# Writes to OUTPUT the definition of PageFiles(), which holds the FILES.
foreach(path ${FILES})
  cmake_path(GET path FILENAME name)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "{\"${name}\", \"${bytes}\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"server/dashboard/page_files.h\"
using std::literals::operator\"\"sv;
std::span<const natgrad::server::PageFile> natgrad::server::PageFiles() {
  static constexpr PageFile kFiles[] = {\n${entries}};
  return kFiles;
}
")
