# Sanitizer builds turn this on. The release build leaves it off, and so shows up any missing include.
option(FORAGER_PRECOMPILE "Precompile the standard headers" OFF)

# Has the target share one set of precompiled headers with all others that call this.
function(forager_precompile target)
  if(NOT FORAGER_PRECOMPILE)
    return()
  endif()
  if(NOT TARGET forager_precompiled)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
    add_library(forager_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
    target_link_libraries(forager_precompiled PRIVATE fmt::fmt)
    set(headers algorithm array atomic chrono condition_variable deque filesystem fstream functional future map
                memory mutex optional random set span string thread unordered_map unordered_set variant vector
                fmt/format.h)
    list(TRANSFORM headers REPLACE ".+" "<\\0>")
    target_precompile_headers(forager_precompiled PRIVATE ${headers})
  endif()
  target_precompile_headers(${target} REUSE_FROM forager_precompiled)
endfunction()

# forager_library(NAME [PUBLIC libs...] [PRIVATE libs...])
# Builds the sources directly in the current folder as forager_NAME.
function(forager_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(forager_${name} STATIC ${sources})
  target_link_libraries(forager_${name} PUBLIC forager_base ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  forager_precompile(forager_${name})
endfunction()

# The test programs that have the suite "concurrent", which is all that ThreadSanitizer needs.
add_custom_target(concurrent_tests)

# forager_tests(NAME libs...)
# Builds the sources directly in the current folder as the doctest program NAME_tests. CTest knows it as NAME,
# and its suite "concurrent" as NAME.concurrent.
function(forager_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  forager_precompile(${name}_tests)
  if(NOT FORAGER_PRECOMPILE)
    # Optimising doctest's macros costs more time than it saves.
    target_compile_options(${name}_tests PRIVATE -O0)
  endif()
  target_link_libraries(${name}_tests PRIVATE forager_test_support ${ARGN})
  set(rest "")
  foreach(source ${sources})
    file(STRINGS ${source} marks REGEX "\"concurrent\"")
    if(marks AND NOT rest)
      add_dependencies(concurrent_tests ${name}_tests)
      add_test(NAME ${name}.concurrent COMMAND ${name}_tests --test-suite=concurrent)
      set(rest --test-suite-exclude=concurrent)
    endif()
  endforeach()
  add_test(NAME ${name} COMMAND ${name}_tests ${rest})
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(forager_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
