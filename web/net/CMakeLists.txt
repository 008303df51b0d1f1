forager_library(net PRIVATE PkgConfig::libcrypto)
