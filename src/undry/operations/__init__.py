"""What each command does. An operation takes a request and returns a result, and never prints.

A result has `exit_status`. What prevents any result at all is raised as an `UndryError`.
"""
