forager_library(cluster PUBLIC forager_postgres filterlib::filterlib)
