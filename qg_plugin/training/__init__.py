"""Prepares the data that models are trained on, and reads that data and word vectors."""
