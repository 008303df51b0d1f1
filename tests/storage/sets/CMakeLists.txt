forager_tests(sets forager_sets)
