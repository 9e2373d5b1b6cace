"""Checks that take any question with its passage, whoever wrote it."""
