# Each file is one measuring program, built as bench_NAME. scripts/bench.sh runs them.
function(escapade_benchmark name)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
endfunction()

escapade_benchmark(encode escapade_image PkgConfig::stb)
escapade_benchmark(peak escapade_device nlohmann_json::nlohmann_json)
