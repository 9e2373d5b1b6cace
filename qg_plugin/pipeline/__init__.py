"""The jobs behind `qg` and the Python API."""
