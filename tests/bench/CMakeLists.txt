# Each file is one measuring program, built as bench_NAME. scripts/bench.sh runs them.
function(escapade_benchmark name)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  target_include_directories(bench_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# The benchmarks' own kernels become string literals, which their programs include.
foreach(kernel peak.cl copy.cl)
  file(READ ${kernel} text)
  file(CONFIGURE OUTPUT ${kernel}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel})
endforeach()

escapade_benchmark(encode escapade_image escapade_stb)
escapade_benchmark(fidelity escapade_base escapade_stb)
escapade_benchmark(library escapade::escapade fmt::fmt)
escapade_benchmark(peak escapade_device nlohmann_json::nlohmann_json)
escapade_benchmark(precision escapade_render escapade_interop)
escapade_benchmark(reference escapade_reference)

find_path(BOOST_COMPUTE_FOLDER boost/compute.hpp)
if(BOOST_COMPUTE_FOLDER)
  escapade_benchmark(scan_sort escapade_order)
  target_include_directories(bench_scan_sort SYSTEM PRIVATE ${BOOST_COMPUTE_FOLDER})
  # The host only queues kernels, and Boost's headers are slow to optimise.
  target_compile_options(bench_scan_sort PRIVATE -Og)
else()
  message(STATUS "Skipping bench_scan_sort, which needs Boost.Compute (libboost-dev)")
endif()
