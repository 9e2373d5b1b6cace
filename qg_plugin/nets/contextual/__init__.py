"""Provides frozen contextual encoders, which give each word a vector that depends on its text.

An encoder is ELMo, or any from Hugging Face.
"""

from .encoder import ContextualEncoder, ContextualSpec, LayerMix

__all__ = ["ContextualEncoder", "ContextualSpec", "LayerMix"]
