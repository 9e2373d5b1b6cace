#!/usr/bin/env bash
# Trains each paper's best model to the end of its preset's schedule, rather than to a budget.
source "$(dirname "$0")/common.sh"
[ "$profile" = paper ] || budget= kept=best

row full-to-end "Transformer with placeholders, copying and ELMo" - \
  "43.33 26.27 18.32 13.23 40.22 51.7" $transformer "${words[@]}" "${context[@]}"
row acnn-best-to-end "ACNN-sent, our best variant" - \
  "44.78 26.83 18.72 13.97 41.08" $small "${words[@]}"

table "The best models, trained to the end"
