# CPack reads this once for each kind of package.

if(CPACK_GENERATOR STREQUAL DEB)
  set(CPACK_COMPONENTS_ALL program manual service debian)
else()
  set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
  if(CPACK_GENERATOR STREQUAL TGZ)
    set(CPACK_COMPONENTS_ALL portable manual service)
  else()
    set(CPACK_COMPONENTS_ALL program manual)
  endif()
endif()
