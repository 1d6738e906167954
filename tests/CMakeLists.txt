find_package(GTest REQUIRED)

# Tests take far longer to compile than to run.
add_compile_options($<$<CONFIG:Release>:-O1>)

function(escapade_test_run name program filter)
  add_test(NAME ${name} COMMAND ${program} --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

# One program a folder: tests/NAME tests core/NAME.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_include_directories(test_${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(test_${folder} PRIVATE GTest::gmock_main escapade_stb)
  target_compile_definitions(test_${folder} PRIVATE ESCAPADE_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
  if(folder STREQUAL "app")
    # These tests run the program itself.
    target_link_libraries(test_app PRIVATE escapade_base nlohmann_json::nlohmann_json PkgConfig::mpfr)
    target_compile_definitions(test_app PRIVATE ESCAPADE_PROGRAM="$<TARGET_FILE:escapade>")
    add_dependencies(test_app escapade)
  elseif(folder STREQUAL "api")
    # These tests see only what other programs see.
    target_link_libraries(test_api PRIVATE escapade::escapade)
  else()
    target_link_libraries(test_${folder} PRIVATE escapade_${folder})
  endif()
  escapade_test_run(${folder} test_${folder} -DeepZoom*:DeepRules.*:DeepStatistics.*:DeepLoops.*:DeepTail.*:Differential.*)
endforeach()
list(TRANSFORM folders PREPEND test_ OUTPUT_VARIABLE programs)
escapade_precompile(test_headers HEADERS <gmock/gmock.h> LIBRARIES GTest::gmock_main TARGETS ${programs})

# Compiling kernels makes the renderer's tests the longest by far, so they run in two halves. The longest start first.
escapade_test_run(render_deep test_render DeepZoom*)
escapade_test_run(differential test_app Differential.*)
set_tests_properties(render render_deep differential PROPERTIES COST 100)
escapade_test_run(render_tail test_render DeepTail.*)
escapade_test_run(render_loops test_render DeepLoops.*)
escapade_test_run(render_rules test_render DeepRules.*)
escapade_test_run(render_statistics test_render DeepStatistics.*)
set_tests_properties(render_loops render_tail render_rules render_statistics PROPERTIES COST 60 LABELS slow)
set_tests_properties(app PROPERTIES COST 50)
# OpenEXR's own decoder checks the files.
target_link_libraries(test_image PRIVATE OpenEXR::OpenEXR)
# Scene files are read through the loader of all formats.
foreach(folder scene render sequence)
  target_link_libraries(test_${folder} PRIVATE escapade_interop)
endforeach()
# These tests run the code that they generate.
target_link_libraries(test_formula PRIVATE escapade_device)

# Tests preload these libraries, into programs without a sanitizer too.
foreach(library faulty_opencl mock_gpu serial_opencl)
  add_library(${library} MODULE support/${library}.cpp)
  target_link_libraries(${library} PRIVATE escapade_opencl ${CMAKE_DL_LIBS})
  target_compile_options(${library} PRIVATE -fno-sanitize=all)
  target_link_options(${library} PRIVATE -fno-sanitize=all)
endforeach()
add_dependencies(test_app faulty_opencl)
target_compile_definitions(test_app PRIVATE ESCAPADE_FAULTY_OPENCL="$<TARGET_FILE:faulty_opencl>"
                                            ESCAPADE_SANITIZE="${ESCAPADE_SANITIZE}")

# A further run of some tests, under another driver or program. Without what it needs, ctest lists it as skipped.
function(escapade_optional_run name needed advice)
  if(needed)
    add_test(NAME ${name} COMMAND ${ARGN} --gtest_brief=1)
  else()
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "not run: ${advice}")
  endif()
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^not run: " ENVIRONMENT
                                          XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

set(ESCAPADE_SUB_GROUP_DRIVERS "" CACHE PATH "A folder with the .icd file of a CPU driver that has cl_khr_subgroups")
escapade_optional_run(
  order_sub_groups "${ESCAPADE_SUB_GROUP_DRIVERS}" "set ESCAPADE_SUB_GROUP_DRIVERS, as scripts/test.sh does"
  ${CMAKE_COMMAND} -E env OCL_ICD_VENDORS=${ESCAPADE_SUB_GROUP_DRIVERS} ESCAPADE_TEST_DEVICE=cpu
  ESCAPADE_TEST_SUB_GROUPS=khronos $<TARGET_FILE:test_order> --gtest_filter=*Scan.*:RadixSort.*)

# Oclgrind interprets kernels, so it gets the short inputs. It reports on stderr and leaves the exit status alone.
find_program(OCLGRIND oclgrind)
escapade_optional_run(
  order_races "${OCLGRIND}" "install oclgrind"
  ${CMAKE_COMMAND} -E env ESCAPADE_TEST_DEVICE=oclgrind ${OCLGRIND} --data-races --uniform-writes --check-api
  --compute-units 2 --local-mem-size 65536 --max-errors 5 $<TARGET_FILE:test_order>
  --gtest_filter=GroupScan.*:Scan.*Boundary:RadixSort.*Boundary:RadixSort.*Greatest)
# Each report names a kernel, or an OpenCL call.
set_tests_properties(order_races PROPERTIES COST 30 FAIL_REGULAR_EXPRESSION "Kernel: ;Oclgrind - ;OCLGRIND")

# Other vendors' drivers and compilers run the program's kernels.
set(ESCAPADE_INTEL_RUNTIME "" CACHE PATH "The prefix of conda-forge's intel-opencl-rt")
add_test(NAME vendors_gpu_form COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vendors/gpu-form.sh)
add_test(NAME vendors_intel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vendors/intel.sh ${ESCAPADE_INTEL_RUNTIME})
add_test(NAME vendors_oclgrind COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/vendors/oclgrind.sh)
set_tests_properties(
  vendors_gpu_form vendors_intel vendors_oclgrind
  PROPERTIES
    SKIP_RETURN_CODE 77 COST 60 LABELS slow
    ENVIRONMENT
    "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache;ESCAPADE=$<TARGET_FILE:escapade>;MOCK_GPU=$<TARGET_FILE:mock_gpu>")
set_property(TEST vendors_gpu_form APPEND PROPERTY ENVIRONMENT "FAULTY_OPENCL=$<TARGET_FILE:faulty_opencl>")
set_property(TEST vendors_oclgrind APPEND PROPERTY ENVIRONMENT "SERIAL_OPENCL=$<TARGET_FILE:serial_opencl>")

set(ESCAPADE_NEWER_FFMPEG "" CACHE PATH "The prefix of an ffmpeg of version 7.1 or later")
escapade_optional_run(
  sequence_newer_ffmpeg "${ESCAPADE_NEWER_FFMPEG}" "set ESCAPADE_NEWER_FFMPEG, as scripts/test.sh does"
  ${CMAKE_COMMAND} -E env PATH=${ESCAPADE_NEWER_FFMPEG}/bin:$ENV{PATH} $<TARGET_FILE:test_sequence> --gtest_filter=Video.*)

# The explorer's page and the Python package are tested with pytest.
foreach(folder explore python)
  if(ESCAPADE_PYTHON)
    add_test(NAME ${folder} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  else()
    escapade_optional_run(${folder} "" "set ESCAPADE_PYTHON, as scripts/test.sh does")
  endif()
  set_tests_properties(
    ${folder}
    PROPERTIES COST 40 ENVIRONMENT
               "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache;ESCAPADE=$<TARGET_FILE:escapade>;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endforeach()

# Runs the commands that the docs show. It starts late, when the other tests have compiled most of its kernels.
add_test(NAME docs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/commands.sh)
set_tests_properties(
  docs PROPERTIES SKIP_RETURN_CODE 77
                  ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache;ESCAPADE=$<TARGET_FILE:escapade>")

# The batch scripts run the program itself.
add_test(NAME batch_scripts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/batch/scripts.sh)
add_test(NAME batch_slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/batch/slurm.sh --if-installed)
add_test(NAME batch_hosts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/batch/hosts.sh)
set_tests_properties(
  batch_scripts batch_slurm batch_hosts
  PROPERTIES SKIP_RETURN_CODE 77 COST 20
             ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache;ESCAPADE=$<TARGET_FILE:escapade>")

# The example has a build of its own, which this test runs. The target only describes it, so that it is linted.
add_library(example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/valley.cpp)
target_link_libraries(example PRIVATE escapade::escapade)
add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/prefix.sh ${PROJECT_BINARY_DIR})
set_tests_properties(
  install PROPERTIES ENVIRONMENT
                     "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache;CXX=${CMAKE_CXX_COMPILER}")
