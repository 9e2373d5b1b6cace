"""Runs chat models, embedded or on a server, behind OpenAI's chat protocol."""
