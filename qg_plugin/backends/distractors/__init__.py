"""Wrong choices for multiple-choice items."""
