forager_tests(fetch forager_fetch)
