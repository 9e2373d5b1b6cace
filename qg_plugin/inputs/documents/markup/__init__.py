"""The parts of the readers for HTML and for the formats that are read by way of it."""
