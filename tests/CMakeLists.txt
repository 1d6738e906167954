find_package(GTest REQUIRED)

# Tests take far longer to compile than to run.
add_compile_options($<$<CONFIG:Release>:-O1>)

# One program a folder: tests/NAME tests core/NAME.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_include_directories(test_${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(test_${folder} PRIVATE GTest::gmock_main PkgConfig::stb)
  if(folder STREQUAL "app")
    # These tests run the program itself.
    target_link_libraries(test_app PRIVATE escapade_base nlohmann_json::nlohmann_json)
    target_compile_definitions(test_app PRIVATE ESCAPADE_PROGRAM="$<TARGET_FILE:escapade>")
    add_dependencies(test_app escapade)
  else()
    target_link_libraries(test_${folder} PRIVATE escapade_${folder})
  endif()
  add_test(NAME ${folder} COMMAND test_${folder} --gtest_brief=1)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)
endforeach()
