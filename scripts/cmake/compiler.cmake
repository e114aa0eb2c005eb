# Language level, warnings and hardening for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PLIMSOLL_WERROR})

if(MSVC)
  add_compile_options(/W4 /utf-8 /bigobj /permissive-)
  return()
endif()

# The rest of -O3 makes the program larger and the build slower, and the benchmark no faster.
string(REPLACE "-O3" "-O2 -ftree-vectorize" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections)

if(PLIMSOLL_SANITIZERS)
  add_compile_options(-fsanitize=${PLIMSOLL_SANITIZERS} -fno-sanitize-recover=all -g1
                      -fno-omit-frame-pointer)
  # This check needs a pipe, and so reports false faults once descriptors have run out.
  add_compile_options(-fno-sanitize=vptr)
  # g++ warns that ThreadSanitizer ignores Asio's fences, beside which Asio also takes a lock.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  add_link_options(-fsanitize=${PLIMSOLL_SANITIZERS})
endif()

add_compile_definitions(_GLIBCXX_ASSERTIONS)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # File sizes and inode numbers need 64 bits on 32-bit ARM too.
  add_compile_definitions(_FILE_OFFSET_BITS=64)
  add_compile_options(-fPIE)
  add_link_options(-pie)
  add_compile_options(-fstack-protector-strong -fstack-clash-protection)
  add_link_options(LINKER:-z,relro,-z,now,-z,noexecstack)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_compile_options(-fcf-protection)
  endif()
  if(NOT PLIMSOLL_SANITIZERS)
    add_compile_options("$<$<CONFIG:Release>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>")
  endif()
endif()
