"""The readers of HTML and of the formats that are read by way of it."""
