# forager_library(NAME [PUBLIC libs...] [PRIVATE libs...])
# Builds the sources directly in the current folder as forager_NAME.
function(forager_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(forager_${name} STATIC ${sources})
  target_link_libraries(forager_${name} PUBLIC forager_base ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# forager_tests(NAME libs...)
# Builds the sources directly in the current folder as the doctest program NAME_tests.
function(forager_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  # Optimising doctest's macros costs more time than it saves.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE forager_test_support ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(forager_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
