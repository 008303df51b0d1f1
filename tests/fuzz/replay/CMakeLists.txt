forager_tests(fuzz forager_fuzz)
