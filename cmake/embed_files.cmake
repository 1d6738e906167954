# Writes OUTPUT, which defines the FUNCTION of HEADER as a table of the files in FOLDER. Run with cmake -P.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*)
list(FILTER names INCLUDE REGEX "\\.(cl|h|toml|html|css|js|svg)$")
set(rows "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  string(REGEX REPLACE "\\.toml$" "" name ${name})
  string(APPEND rows "      {\"${name}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"

std::span<const escapade::EmbeddedFile> escapade::${FUNCTION}() {
  // A literal knows its length, whereas counting the bytes would pass Clang's limit on constant evaluation.
  using std::string_view_literals::operator\"\"sv;
  static constexpr EmbeddedFile files[] = {
${rows}  };
  return files;
}
")
