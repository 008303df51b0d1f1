forager_tests(net forager_net)
