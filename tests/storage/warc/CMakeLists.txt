forager_tests(warc forager_warc PkgConfig::zlib)
