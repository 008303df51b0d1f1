forager_library(config PRIVATE PkgConfig::yaml-cpp PkgConfig::re2)
