"""Decodes our own networks by beam search or sampling, over one step interface."""
