plimsoll_layer(api)
target_link_libraries(plimsoll_api PUBLIC plimsoll_machine PRIVATE Boost::json Boost::url ZLIB::ZLIB)
set_source_files_properties(version.cpp PROPERTIES
                            COMPILE_DEFINITIONS PLIMSOLL_VERSION="${PROJECT_VERSION}"
                            SKIP_PRECOMPILE_HEADERS ON)
