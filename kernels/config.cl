// Lists and checks the macros that the host sets for a render program.
