find_library(BROTLI_ENCODER brotlienc REQUIRED)
forager_tests(coding forager_coding ${BROTLI_ENCODER} PkgConfig::libzstd PkgConfig::zlib)
