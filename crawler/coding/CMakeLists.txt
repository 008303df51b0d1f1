forager_library(coding PRIVATE PkgConfig::libbrotlidec PkgConfig::libdeflate PkgConfig::libzstd PkgConfig::zlib)
