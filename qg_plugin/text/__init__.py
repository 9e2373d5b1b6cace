"""Handles tokens, sentences, tags, placeholders and vocabularies, and restores text from them."""
