forager_subfolders()
