cmake_minimum_required(VERSION 3.25)
project(filterlib VERSION 0.1.0 LANGUAGES CXX)

option(FILTERLIB_INSTALL "Install filterlib as a CMake package" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(filterlib_deps REQUIRED IMPORTED_TARGET libsodium libxxhash libzstd)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(filterlib ${sources})
add_library(filterlib::filterlib ALIAS filterlib)
target_compile_features(filterlib PUBLIC cxx_std_20)
target_include_directories(filterlib PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(filterlib PUBLIC Threads::Threads PRIVATE PkgConfig::filterlib_deps)
set_target_properties(filterlib PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                                           SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_options(filterlib PRIVATE -fno-semantic-interposition)

if(FILTERLIB_INSTALL)
  include(CMakePackageConfigHelpers)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME filterlib)
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/filterlib)
  write_basic_package_version_file(filterlib-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(TARGETS filterlib EXPORT filterlib-targets)
  install(DIRECTORY include/ TYPE INCLUDE)
  install(EXPORT filterlib-targets NAMESPACE filterlib:: DESTINATION ${package_dir})
  install(FILES cmake/filterlib-config.cmake ${PROJECT_BINARY_DIR}/filterlib-config-version.cmake
          DESTINATION ${package_dir})
endif()
