"""The record types, and one reader or writer per file format."""
