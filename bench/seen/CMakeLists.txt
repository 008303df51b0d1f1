add_executable(seen_bench EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(seen_bench PRIVATE forager_seen)
