"""Plumbing for files: decoding text, JSON, tables, and writing that loses nothing."""
