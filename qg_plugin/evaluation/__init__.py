"""Evaluates generated questions: automatic scores, analyses of copying, and rating studies."""
