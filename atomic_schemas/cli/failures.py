"""The ways in which a command can fail, and their exit statuses."""

FALLS_SHORT = 1
WRONG_USE = 2
# What a shell reports for any other program whose reader went away: 128 + SIGPIPE.
PIPE_CLOSED = 141


class UsageError(Exception):
    """The command cannot work with what it was given. The message is one line, and names the cause."""
