cmake_minimum_required(VERSION 3.25)
project(plimsoll VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A cAdvisor-compatible machine-info REST service")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the unit tests" ON)
option(PLIMSOLL_WERROR "Treat compiler warnings as errors" OFF)

include(scripts/cmake/compiler.cmake)
include(scripts/cmake/layers.cmake)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED COMPONENTS json url)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)

add_subdirectory(platform)
add_subdirectory(machine)
add_subdirectory(api)
add_subdirectory(service)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
