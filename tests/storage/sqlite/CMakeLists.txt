forager_tests(sqlite forager_sqlite)
