add_library(power_cut MODULE power_cut.cpp)
# It is preloaded into a program that has a sanitizer's runtime already, and may not bring a second.
target_compile_options(power_cut PRIVATE -fno-sanitize=all)
target_link_options(power_cut PRIVATE -fno-sanitize=all)
