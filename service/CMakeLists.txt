plimsoll_layer(service)
target_link_libraries(plimsoll_service PUBLIC plimsoll_api
                      PRIVATE Boost::json Boost::url CLI11::CLI11 OpenSSL::SSL)
