# Only a build for fuzzing links these. Any other describes them, so that they are linted.
add_library(fuzz_readers OBJECT EXCLUDE_FROM_ALL readers.cpp)
target_include_directories(fuzz_readers PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_readers PUBLIC escapade_interop escapade_opencl)

if(ESCAPADE_FUZZ)
  # These files come by themselves, because their libraries would bring the whole renderer.
  set(readers render/shader.cpp order/order_file.cpp sequence/pattern.cpp sequence/strips/cache.cpp)
  list(TRANSFORM readers PREPEND ${PROJECT_SOURCE_DIR}/core/)
  add_executable(escapade-fuzz ${readers})
  target_link_libraries(escapade-fuzz PRIVATE fuzz_readers)
  target_link_options(escapade-fuzz PRIVATE -fsanitize=fuzzer -Wl,--as-needed)
endif()
