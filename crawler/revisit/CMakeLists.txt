forager_library(revisit PUBLIC forager_config forager_crawl_store filterlib::filterlib PRIVATE PkgConfig::re2)
