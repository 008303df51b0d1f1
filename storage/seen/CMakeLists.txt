forager_library(seen PUBLIC forager_sqlite PRIVATE PkgConfig::libxxhash)
