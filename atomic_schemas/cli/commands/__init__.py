"""One module a command: the module gives the command its name, and its ``run`` function is the command."""
