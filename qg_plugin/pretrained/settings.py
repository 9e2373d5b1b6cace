"""Holds a pretrained model's search settings, for `qg ask` and fairseq's commands alike."""

BEAM = 4
LENGTH_PENALTY = 1.0
PATIENCE = 1.5
"""CTranslate2 stops once this times `BEAM` hypotheses have ended. At 1, questions are too short."""
