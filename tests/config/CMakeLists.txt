forager_tests(config forager_config)
