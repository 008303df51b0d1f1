add_executable(parsers_bench EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(parsers_bench PRIVATE forager_html forager_robots forager_sitemap PkgConfig::gumbo
                                            PkgConfig::libcurl)
