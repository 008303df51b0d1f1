forager_library(sqlite PRIVATE PkgConfig::sqlite3)
