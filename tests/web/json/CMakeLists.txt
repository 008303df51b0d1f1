forager_tests(json forager_json Boost::json)
