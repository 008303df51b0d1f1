forager_library(content PUBLIC forager_url PRIVATE PkgConfig::gumbo PkgConfig::icu-uc)
