"""Tokens, sentences, tags, placeholders, the vocabulary, and finished text from all of these."""
