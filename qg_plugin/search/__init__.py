"""Beam search over one step interface."""
