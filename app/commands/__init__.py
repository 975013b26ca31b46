"""One module per command, with a function of the same name, or with several named in `COMMANDS`.

Heavy imports wait inside the functions, so that --help is quick.
"""
