forager_library(simweb PRIVATE PkgConfig::libssl PkgConfig::libcrypto PkgConfig::libdeflate)
add_executable(simweb main.cpp)
target_link_libraries(simweb PRIVATE forager_simweb)
# The top of the build tree already has a folder of this name.
set_target_properties(simweb PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
