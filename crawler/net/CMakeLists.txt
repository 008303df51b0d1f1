forager_library(crawl_net PRIVATE PkgConfig::libcares)
