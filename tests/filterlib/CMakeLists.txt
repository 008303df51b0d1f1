forager_tests(filterlib filterlib::filterlib)
