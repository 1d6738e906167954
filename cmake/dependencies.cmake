# Finds the system libraries. None is vendored.
find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_package(OpenEXR 3.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(mpfr REQUIRED IMPORTED_TARGET mpfr gmp)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
if(PROJECT_IS_TOP_LEVEL)
  find_package(spdlog REQUIRED)
  find_package(CLI11 REQUIRED)
endif()

# OpenCL 1.2 through its C++ bindings, with errors as exceptions.
add_library(escapade_opencl INTERFACE)
target_link_libraries(escapade_opencl INTERFACE OpenCL::OpenCL)
target_compile_definitions(escapade_opencl INTERFACE CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=120
                                                     CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_TARGET_OPENCL_VERSION=120)
