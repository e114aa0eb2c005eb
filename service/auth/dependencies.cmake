# APR-util checks htpasswd hashes. Its static library is preferred, since the shared one would load
# an XML parser and two database engines at every start.
find_path(APR_INCLUDE_DIR apr.h PATH_SUFFIXES apr-1.0 apr-1 REQUIRED)
find_path(APRUTIL_INCLUDE_DIR apr_md5.h PATH_SUFFIXES apr-1.0 apr-1 REQUIRED)
find_library(APR_LIBRARY NAMES libapr-1.a apr-1 REQUIRED)
find_library(APRUTIL_LIBRARY NAMES libaprutil-1.a aprutil-1 REQUIRED)

target_include_directories(plimsoll_service SYSTEM
                           PRIVATE ${APR_INCLUDE_DIR} ${APRUTIL_INCLUDE_DIR})
target_link_libraries(plimsoll_service
                      PRIVATE ${APRUTIL_LIBRARY} ${APR_LIBRARY} $<$<PLATFORM_ID:Linux>:crypt>)
