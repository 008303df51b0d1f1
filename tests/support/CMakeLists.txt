add_library(forager_test_support STATIC main.cpp files.cpp)
target_compile_options(forager_test_support PRIVATE -O0)
target_link_libraries(forager_test_support PUBLIC forager_base)
set_source_files_properties(files.cpp PROPERTIES COMPILE_DEFINITIONS FORAGER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
