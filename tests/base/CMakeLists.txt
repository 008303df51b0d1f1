forager_tests(base)
