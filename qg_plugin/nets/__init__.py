"""Holds the networks, which need torch but never fairseq. `batch` explains the shape letters."""
