"""The kinds of quiz item."""
