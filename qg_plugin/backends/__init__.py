"""The models that write questions."""
