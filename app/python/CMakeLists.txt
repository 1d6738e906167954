# Builds the package's compiled part. pip comes here through pyproject.toml, and the tests through ESCAPADE_PYTHON.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_STATIC NB_SUPPRESS_WARNINGS native.cpp)
target_link_libraries(_native PRIVATE escapade::escapade)
target_compile_definitions(_native PRIVATE ESCAPADE_VERSION="${PROJECT_VERSION}")
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)

if(SKBUILD)
  install(TARGETS _native LIBRARY DESTINATION escapade)
else()
  # With build/python on its path, Python imports the package without installing it.
  set(package ${PROJECT_BINARY_DIR}/python/escapade)
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/escapade escapade/*.py*)
  foreach(file IN LISTS files)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/escapade/${file} ${package}/${file} SYMBOLIC)
  endforeach()
endif()
