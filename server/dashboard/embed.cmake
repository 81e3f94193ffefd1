# Writes to OUTPUT the definition of PageFiles(). It holds CHART_JS and the FILES, each of those under
# its path from FOLDER.
function(add_entry name path)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  set(entries "${entries}{\"${name}\", \"${bytes}\"sv},\n" PARENT_SCOPE)
endfunction()

foreach(file ${FILES})
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${FOLDER}" OUTPUT_VARIABLE relative)
  add_entry("${relative}" "${file}")
endforeach()
add_entry(chart.min.js "${CHART_JS}")

file(WRITE ${OUTPUT} "#include \"server/dashboard/page_files.h\"
using std::literals::operator\"\"sv;
std::span<const natgrad::server::PageFile> natgrad::server::PageFiles() {
  static constexpr PageFile kFiles[] = {\n${entries}};
  return kFiles;
}
")
