"""Chooses what to ask, and runs the loop that every interface shares."""
