forager_library(http PUBLIC forager_net PRIVATE forager_json forager_url Boost::headers)
