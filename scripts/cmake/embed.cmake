# Writes OUTPUT, the C++ definition of embedded_files(), from the list FILES. Run with cmake -P.

foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} variable)
  file(READ ${file} bytes HEX)
  # Characters and not one string, which MSVC limits to 64 KiB.
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${bytes})
  string(APPEND arrays "constexpr char ${variable}[] = {${bytes}};\n")
  string(APPEND rows "    {\"${name}\", {${variable}, sizeof ${variable}}},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"api/page/embedded.hpp\"

namespace plimsoll::api {

${arrays}
constexpr EmbeddedFile files[] = {
${rows}};

std::span<const EmbeddedFile> embedded_files() { return files; }

}
")
