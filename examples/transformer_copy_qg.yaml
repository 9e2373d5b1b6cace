# The Transformer of Scialom et al. (2019), with the settings that `--arch transformer_copy_qg`
# gives. Hydra may change directory, so the paths must be absolute:
#
#   fairseq-hydra-train --config-dir examples --config-name transformer_copy_qg \
#       common.user_dir=$PWD/qg_plugin task.data=$PWD/bin checkpoint.save_dir=$PWD/checkpoints

common:
  user_dir: ???
  fp16: false  # true on a GPU

task:
  _name: question_generation
  data: ???
  eval_bleu: false  # to keep the best by it, also set the two lines under `checkpoint`

model:
  _name: transformer_copy_qg
  embed_dim: 256
  ffn_embed_dim: 512
  attention_heads: 2
  encoder_layers: 2
  decoder_layers: 2
  dropout: 0.1
  copying: true       # the pointer-generator gate
  placeholders: true  # PERSON_1, DATE_1, ... for named entities
  pos: true           # part-of-speech embeddings
  output_vocab_size: 2048  # raise it if you turn copying off
  word_vectors: null       # a file in GloVe's text format

criterion:
  _name: copy_cross_entropy
  label_smoothing: 0.1

dataset:
  batch_size: 128
  num_workers: 0  # a loader process would compete for the cores

optimization:
  lr: [0.002]
  clip_norm: 1.0
  max_epoch: 5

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
