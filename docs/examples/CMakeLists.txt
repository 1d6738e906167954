cmake_minimum_required(VERSION 3.22)
project(valley LANGUAGES CXX)

set(ESCAPADE_URL "" CACHE STRING "A git URL to build escapade from, in place of an installed one")
if(ESCAPADE_URL)
  include(FetchContent)
  FetchContent_Declare(escapade GIT_REPOSITORY ${ESCAPADE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(escapade)
else()
  find_package(escapade 1.0 REQUIRED)
endif()

add_executable(valley valley.cpp)
target_link_libraries(valley PRIVATE escapade::escapade)
