"""Runs that may take days: they stream, go on after a kill, and spread over machines."""
