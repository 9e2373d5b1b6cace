"""`qg serve`: one page, and the HTTP API that it uses."""
