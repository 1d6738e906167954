cmake_minimum_required(VERSION 3.22)
project(escapade VERSION 1.0.0 DESCRIPTION "Renders escape-time fractals with OpenCL" LANGUAGES CXX)

option(ESCAPADE_TESTS "Build the tests" OFF)
option(ESCAPADE_BENCHMARKS "Build the benchmark programs" OFF)
option(ESCAPADE_FUZZ "Build the fuzzer, with Clang, and all else under ASan and UBSan" OFF)
option(ESCAPADE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # The parent's flags come first, and must not loosen the arithmetic.
  add_compile_options(-fno-fast-math)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# A unity build reads each target as one unit.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Contraction is off because the host's arithmetic decides points, and so counts.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                    $<$<BOOL:${ESCAPADE_WERROR}>:-Werror>)
# The program and the shared library are linked from the same objects, which share one precompiled header.
add_compile_options(-fPIC -fno-semantic-interposition)

if(ESCAPADE_FUZZ)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
    message(FATAL_ERROR "ESCAPADE_FUZZ needs Clang; run scripts/fuzz.sh, or set CMAKE_CXX_COMPILER")
  endif()
  add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  # A parent project gets the library alone, and builds only the parts that it needs.
  add_subdirectory(core EXCLUDE_FROM_ALL)
  return()
endif()

include(cmake/precompile.cmake)
add_subdirectory(core)
add_subdirectory(app)
get_directory_property(parts DIRECTORY core BUILDSYSTEM_TARGETS)
escapade_precompile(library_headers TARGETS ${parts} escapade)
include(cmake/install.cmake)
include(cmake/package.cmake)
if(ESCAPADE_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(ESCAPADE_TESTS OR ESCAPADE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(ESCAPADE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
