"""Handles files: decoding text, parsing JSON and tables, and writing that loses nothing."""
