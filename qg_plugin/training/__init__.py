"""The data that models are trained on: `qg prepare`, its format, and word vectors."""
