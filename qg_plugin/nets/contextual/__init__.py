"""Frozen contextual encoders: ELMo, or any from Hugging Face."""

from .encoder import ContextualEncoder, ContextualSpec, LayerMix

__all__ = ["ContextualEncoder", "ContextualSpec", "LayerMix"]
