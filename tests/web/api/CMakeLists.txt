forager_tests(api forager_api forager_dashboard Boost::json)
