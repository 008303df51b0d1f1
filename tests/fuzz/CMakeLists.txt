add_library(forager_fuzz STATIC text_targets.cpp file_targets.cpp protocol_targets.cpp)
target_link_libraries(forager_fuzz PUBLIC forager_test_support
                      PRIVATE forager_html forager_resp forager_robots forager_seeds forager_sitemap forager_warc
                              PkgConfig::libdeflate)

# Every build compiles the entry points, so that they are linted and cannot rot. Only one can link them.
add_library(forager_libfuzzer OBJECT libfuzzer.cpp)
target_link_libraries(forager_libfuzzer PUBLIC forager_fuzz)

if(CMAKE_CXX_FLAGS_RELEASE MATCHES "fuzzer-no-link")
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE forager_libfuzzer)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  target_compile_options(forager_fuzz PRIVATE -O0)
  add_subdirectory(replay)
endif()
