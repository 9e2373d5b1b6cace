#!/usr/bin/env bash
# Reproduces Table 1 and Figure 1 of Scialom et al. (2019).
source "$(dirname "$0")/common.sh"

row vanilla "Vanilla Transformer" - "36.13 17.77 10.04 6.04 33.17 4.2" \
  $transformer --no-placeholders $no_copying --no-pos --subwords
row base "Transformer_base" vanilla "38.74 20.54 12.26 7.66 35.69 5.7" \
  $transformer "${words[@]}" --no-placeholders $no_copying
row copying "+Copying" base "39.81 22.47 14.25 9.32 37.28 9.1" \
  $transformer "${words[@]}" --no-placeholders
row elmo "+ELMo" base "40.44 23.87 15.74 10.62 38.32 6.5" \
  $transformer "${words[@]}" --no-placeholders $no_copying "${context[@]}"
row copying-elmo "+Copying+ELMo" copying "41.72 25.07 16.77 11.58 39.22 10.4" \
  $transformer "${words[@]}" --no-placeholders "${context[@]}"
row placeholders "+Placeholding" base "41.54 25.52 17.56 12.49 39.26 48.4" \
  $transformer "${words[@]}" $no_copying
row placeholders-elmo "+Placeholding+ELMo" placeholders "42.20 26.20 18.14 12.92 40.23 49.4" \
  $transformer "${words[@]}" $no_copying "${context[@]}"
row placeholders-copying "+Placeholding+Copying" copying "42.72 26.52 18.28 13.00 39.63 50.9" \
  $transformer "${words[@]}"
row full "+Placeholding+Copying+ELMo" placeholders-copying "43.33 26.27 18.32 13.23 40.22 51.7" \
  $transformer "${words[@]}" "${context[@]}"

table "Scialom et al. (2019), Table 1" --figure
