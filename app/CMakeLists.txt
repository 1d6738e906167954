file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/app/python/[^/]*$")
add_executable(escapade ${sources})
target_include_directories(escapade PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(escapade PRIVATE escapade_api CLI11::CLI11 spdlog::spdlog nlohmann_json::nlohmann_json
                                       PkgConfig::httplib)
escapade_embed(escapade app/explore/page explore/server.hpp page_files)
# No inner loop is here, and the parser's and logger's templates are slow to optimise.
target_compile_options(escapade PRIVATE $<$<CONFIG:Release>:-O1>)
