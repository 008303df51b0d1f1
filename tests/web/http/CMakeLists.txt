forager_tests(http forager_http)
