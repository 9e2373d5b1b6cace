"""Reads users' files into documents and records, and cuts documents into passages."""
