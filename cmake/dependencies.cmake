# Finds the system libraries. None is vendored.
find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS i18n uc)
find_package(PNG 1.6 REQUIRED)
find_package(OpenEXR 3.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(mpfr REQUIRED IMPORTED_TARGET mpfr gmp)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  find_package(spdlog REQUIRED)
  find_package(CLI11 REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
endif()

# Plots and sheets carry their font, so that they look the same on a machine without any.
find_file(ESCAPADE_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts dejavu TTF
          DOC "The TrueType font of plots and sheets" REQUIRED)

# Most systems have only stb's headers, which hold its code too.
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)
add_library(escapade_stb STATIC EXCLUDE_FROM_ALL)
foreach(part image image_write truetype)
  string(TOUPPER ${part} macro)
  file(CONFIGURE OUTPUT stb_${part}.cpp CONTENT "#define STB_${macro}_IMPLEMENTATION\n#include <stb_${part}.h>\n")
  target_sources(escapade_stb PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/stb_${part}.cpp)
endforeach()
target_include_directories(escapade_stb SYSTEM PUBLIC ${STB_INCLUDE_DIR})
target_compile_options(escapade_stb PRIVATE -w -fno-sanitize=undefined)
set_target_properties(escapade_stb PROPERTIES UNITY_BUILD OFF)

# OpenCL 1.2 through its C++ bindings, with errors as exceptions.
add_library(escapade_opencl INTERFACE)
target_link_libraries(escapade_opencl INTERFACE OpenCL::OpenCL)
target_compile_definitions(escapade_opencl INTERFACE CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=120
                                                     CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_TARGET_OPENCL_VERSION=120)
