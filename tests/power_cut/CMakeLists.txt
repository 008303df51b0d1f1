add_library(power_cut MODULE power_cut.cpp)
