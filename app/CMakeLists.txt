file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(escapade ${sources})
target_link_libraries(escapade PRIVATE escapade_study escapade_sequence CLI11::CLI11 spdlog::spdlog nlohmann_json::nlohmann_json)
# No inner loop is here, and the parser's and logger's templates are slow to optimise.
target_compile_options(escapade PRIVATE $<$<CONFIG:Release>:-O1>)
