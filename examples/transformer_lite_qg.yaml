# The Transformer that needs no tagger, with the settings that `--arch transformer_lite_qg`
# gives. Hydra may change directory, so the paths must be absolute:
#
#   fairseq-hydra-train --config-dir examples --config-name transformer_lite_qg \
#       common.user_dir=$PWD/qg_plugin task.data=$PWD/bin checkpoint.save_dir=$PWD/checkpoints

common:
  user_dir: ???
  fp16: false  # true on a GPU

task:
  _name: question_generation
  data: ???
  eval_bleu: false  # to keep the best by it, also set the two lines under `checkpoint`

model:
  _name: transformer_lite_qg
  embed_dim: 256
  ffn_embed_dim: 512
  attention_heads: 4
  encoder_layers: 2
  decoder_layers: 2
  dropout: 0.2
  surface_features: true  # word shape and ending, in place of a tagger
  convolution_width: 5    # shows each source word its neighbours
  pointer_head: true      # a pointer apart from the layers' attention
  copy_feedback: true     # the decoder sees where it has just copied from
  generate_names: false   # names and numbers come only from the source
  output_vocab_size: 3072
  word_vectors: null  # a file in GloVe's text format; worth having

criterion:
  _name: copy_cross_entropy
  label_smoothing: 0.1

dataset:
  batch_size: 128
  num_workers: 0  # a loader process would compete for the cores

optimization:
  lr: [0.002]
  clip_norm: 1.0
  max_epoch: 10

optimizer:
  _name: fused_adamw
  weight_decay: 0.05

lr_scheduler:
  _name: linear_to_end  # reaches zero at max_epoch or max_update
  warmup_updates: 200

checkpoint:
  keep_last_epochs: 1
  best_checkpoint_metric: loss            # or bleu
  maximize_best_checkpoint_metric: false  # true with bleu
