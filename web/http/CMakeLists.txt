forager_library(http PUBLIC forager_net PRIVATE forager_url Boost::headers)
