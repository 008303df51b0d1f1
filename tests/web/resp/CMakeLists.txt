forager_tests(resp forager_resp)
