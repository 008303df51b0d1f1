forager_tests(seen forager_seen)
