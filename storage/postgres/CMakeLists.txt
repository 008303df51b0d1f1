forager_library(postgres PUBLIC forager_crawl_store PRIVATE PkgConfig::libpq)
