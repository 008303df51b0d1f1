forager_library(resp PUBLIC forager_net forager_sets PRIVATE Boost::headers)
