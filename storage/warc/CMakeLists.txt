forager_library(warc PRIVATE PkgConfig::libcrypto PkgConfig::libdeflate PkgConfig::libisal)
