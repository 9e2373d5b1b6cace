#!/usr/bin/env bash
# Runs the two side experiments of Scialom et al. (2019), for which they give no figures.
source "$(dirname "$0")/common.sh"

row full "+Placeholding+Copying+ELMo" - "43.33 26.27 18.32 13.23 40.22 51.7" \
  $transformer "${words[@]}" "${context[@]}"
row global-pointer "The same, pointing with global attention" full - \
  $transformer "${words[@]}" "${context[@]}" --global-pointer
row six-layers "The same, with six layers" full - \
  ${transformer/copy_qg/copy_qg_big} "${words[@]}" "${context[@]}" --lr 0.0005

table "Scialom et al. (2019), side experiments"
