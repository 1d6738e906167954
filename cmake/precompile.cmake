# Shares precompiled library headers between the targets of a unity build, in which reading them is a third of the work.
# Other builds go without, which suits ccache and shows a missing #include.

set(common_headers
    <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <future> <map> <memory> <numeric> <optional>
    <random> <set> <span> <string> <vector> <fmt/format.h> <CL/opencl.hpp>)

# Compiles the common headers and HEADERS once, for all of TARGETS. LIBRARIES are those that the headers belong to.
function(escapade_precompile name)
  if(NOT CMAKE_UNITY_BUILD OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "HEADERS;LIBRARIES;TARGETS")
  set(libraries fmt::fmt escapade_opencl Threads::Threads ${given_LIBRARIES})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE ${libraries})
  target_precompile_headers(${name} PRIVATE ${common_headers} ${given_HEADERS})
  foreach(target IN LISTS given_TARGETS)
    target_link_libraries(${target} PRIVATE ${libraries})
    target_precompile_headers(${target} REUSE_FROM ${name})
  endforeach()
endfunction()
