"""Runs Hugging Face models: a question writer with an adapter, and token classifiers."""
