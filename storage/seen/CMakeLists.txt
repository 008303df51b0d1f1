forager_library(seen PUBLIC forager_sqlite PRIVATE filterlib PkgConfig::libxxhash)
