forager_library(json PRIVATE PkgConfig::icu-uc)
