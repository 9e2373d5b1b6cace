"""The search of a pretrained model, for `qg ask` and fairseq's commands alike."""

BEAM = 4
LENGTH_PENALTY = 1.6
