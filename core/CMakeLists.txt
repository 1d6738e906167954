# One library a folder, so that each one's dependencies are stated and point one way.
function(escapade_part name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/api/library/")
  add_library(escapade_${name} STATIC ${sources})
  target_include_directories(escapade_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/kernels)
  target_link_libraries(escapade_${name} PUBLIC ${ARGN})
endfunction()

escapade_part(base fmt::fmt Threads::Threads PkgConfig::isal)
target_link_libraries(escapade_base PRIVATE ICU::i18n ICU::uc)
escapade_part(image escapade_base PkgConfig::isal ZLIB::ZLIB escapade_stb)
target_link_libraries(escapade_image PRIVATE OpenEXR::OpenEXRCore Imath::Imath PNG::PNG)
escapade_part(device escapade_base escapade_opencl ${CMAKE_DL_LIBS})
escapade_part(numbers escapade_base PkgConfig::mpfr)
escapade_part(formula escapade_numbers)
escapade_part(color escapade_base escapade_stb)
escapade_part(scene escapade_formula escapade_color)
target_link_libraries(escapade_scene PRIVATE PkgConfig::toml)
escapade_part(interop escapade_scene escapade_image)
escapade_part(reference escapade_scene escapade_device)
escapade_part(minibrot escapade_reference)
escapade_part(order escapade_device)
escapade_part(render escapade_reference escapade_order escapade_image nlohmann_json::nlohmann_json)
escapade_part(compare escapade_render escapade_stb)
escapade_part(sequence escapade_render)
escapade_part(api escapade_sequence escapade_interop escapade_compare escapade_minibrot)

# What other programs link. The installed one is shared, so that they need none of the above to build.
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(BUILD_SHARED_LIBS ON)
endif()
file(GLOB library_sources CONFIGURE_DEPENDS api/library/*.cpp)
add_library(escapade_library ${library_sources})
add_library(escapade::escapade ALIAS escapade_library)
target_include_directories(escapade_library PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api/include>)
target_compile_features(escapade_library PUBLIC cxx_std_20)
target_link_libraries(escapade_library PRIVATE escapade_api)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
target_link_options(escapade_library PRIVATE LINKER:--version-script=${exports})
set_target_properties(escapade_library PROPERTIES OUTPUT_NAME escapade EXPORT_NAME escapade LINK_DEPENDS ${exports}
                                              VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

target_compile_definitions(escapade_base PUBLIC ESCAPADE_VERSION="${PROJECT_VERSION}")

function(escapade_embed target folder header function)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*)
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${folder} -DHEADER=${header} -DFUNCTION=${function}
            -DOUTPUT=${embedded} -P ${script}
    DEPENDS ${files} ${script}
    COMMENT "Embedding ${folder}")
  target_sources(${target} PRIVATE ${embedded})
  set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
endfunction()
escapade_embed(escapade_device kernels device/program_source.hpp kernel_files)
escapade_embed(escapade_scene looks scene/look_settings.hpp look_files)

file(CONFIGURE OUTPUT font.cpp CONTENT [[
asm(".pushsection .rodata; .global escapade_font; .hidden escapade_font; escapade_font: .incbin \"@ESCAPADE_FONT@\"; .popsection");
]] @ONLY)
target_sources(escapade_compare PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/font.cpp)

# GCC 12 vectorises the row filters only at -O3.
set_source_files_properties(image/png.cpp image/exr_row.cpp
                            PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
# Their results are exact integers, so fusing changes none.
set_source_files_properties(reference/steppers/digit_square.cpp reference/steppers/fft_square.cpp
                            PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-Wno-psabi" SKIP_PRECOMPILE_HEADERS ON)
