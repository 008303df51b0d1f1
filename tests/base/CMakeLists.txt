forager_tests(base PkgConfig::zlib)
