# Read by find_package(escapade). The library is shared, so it needs no other package.
include(${CMAKE_CURRENT_LIST_DIR}/escapade-targets.cmake)
