# Writes OUTPUT, a C++ table of the kernels and shared headers in FOLDER. Run with cmake -P.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.cl ${FOLDER}/*.h)
set(rows "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  string(APPEND rows "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"device/program_source.hpp\"

std::span<const escapade::KernelFile> escapade::kernel_files() {
  static constexpr KernelFile files[] = {
${rows}  };
  return files;
}
")
