# What `cmake --install` puts where.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Keeps what the program prints for ARGN as build/generated/NAME.
function(escapade_generate name)
  set(folder ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${folder}/${name}
    COMMAND ${CMAKE_COMMAND} -E env XDG_CACHE_HOME=${folder}/cache $<TARGET_FILE:escapade> ${ARGN} > ${folder}/${name}
    DEPENDS escapade
    VERBATIM)
  target_sources(escapade_generated PRIVATE ${folder}/${name})
endfunction()

add_custom_target(escapade_generated ALL)
escapade_generate(escapade.1 manual)
escapade_generate(escapade.bash completions bash)
escapade_generate(escapade.fish completions fish)
escapade_generate(_escapade completions zsh)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS escapade)
install(FILES ${generated}/escapade.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/escapade.bash DESTINATION ${data}/bash-completion/completions RENAME escapade)
install(FILES ${generated}/escapade.fish DESTINATION ${data}/fish/vendor_completions.d)
# Under /usr, Debian's zsh reads another folder. The prefix is known only when installing.
install(CODE "
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"/usr$\" AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()")
install(FILES ${generated}/_escapade DESTINATION "${data}/zsh/\${zsh_folder}")

install(DIRECTORY renders looks DESTINATION ${data}/escapade)
install(DIRECTORY scripts/batch DESTINATION ${data}/escapade FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
                                                             GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN examples EXCLUDE)
install(DIRECTORY docs/examples DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN build EXCLUDE)
# The docs link to the scenes.
foreach(folder renders looks)
  file(RELATIVE_PATH scenes ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_DATADIR}/escapade/${folder})
  file(CREATE_LINK ${scenes} ${generated}/${folder} SYMBOLIC)
endforeach()
install(FILES README.md LICENSE ${generated}/renders ${generated}/looks DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES /usr/share/doc/fonts-dejavu-core/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright-font OPTIONAL)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/escapade)
install(TARGETS escapade_library EXPORT escapade INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY core/api/include/escapade TYPE INCLUDE)
install(EXPORT escapade NAMESPACE escapade:: FILE escapade-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${generated}/escapade-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/escapade-config.cmake ${generated}/escapade-config-version.cmake DESTINATION ${package_folder})
