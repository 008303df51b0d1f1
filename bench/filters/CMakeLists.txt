# Built on request, and only where Google Benchmark, libbloom and Boost.Bloom are found.
find_package(benchmark QUIET)
find_library(LIBBLOOM_LIBRARY bloom)
find_path(BOOST_BLOOM_INCLUDE_DIR boost/bloom/filter.hpp)
if(NOT benchmark_FOUND OR NOT LIBBLOOM_LIBRARY OR NOT BOOST_BLOOM_INCLUDE_DIR)
  return()
endif()

add_executable(filter_bench EXCLUDE_FROM_ALL main.cpp figures.cpp peers.cpp)
target_include_directories(filter_bench SYSTEM PRIVATE ${BOOST_BLOOM_INCLUDE_DIR})
target_link_libraries(filter_bench PRIVATE filterlib::filterlib benchmark::benchmark ${LIBBLOOM_LIBRARY})
# Boost.Bloom picks its vector instructions when compiled, so the peers get everything this processor has.
set_source_files_properties(peers.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-Wno-uninitialized;-Wno-maybe-uninitialized")
