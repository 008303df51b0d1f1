forager_tests(base PkgConfig::zlib Boost::json)
