"""The search of a pretrained model, for `qg ask` and fairseq's commands alike."""

BEAM = 4
LENGTH_PENALTY = 1.0
PATIENCE = 1.5
"""CTranslate2 stops once this many beams' worth have ended. At 1 its questions are too short."""
