cmake_minimum_required(VERSION 3.25)
project(filterlib_example LANGUAGES CXX)

# A project that has filterlib by add_subdirectory or FetchContent needs no package.
if(NOT TARGET filterlib::filterlib)
  find_package(filterlib 0.1 REQUIRED)
endif()
add_executable(filterlib_example example.cpp)
target_link_libraries(filterlib_example PRIVATE filterlib::filterlib)
