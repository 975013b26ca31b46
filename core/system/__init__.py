"""Files, folders, processes, threads and errors: what every other part stands on."""
