"""Hugging Face models: a question writer with an adapter, and a reader to check it."""
