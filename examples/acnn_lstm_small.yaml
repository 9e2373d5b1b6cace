# Lu and Guo's ACNN at a size for two cores, with the settings that `--arch acnn_lstm_small`
# gives. Hydra may change directory, so the paths must be absolute:
#
#   fairseq-hydra-train --config-dir examples --config-name acnn_lstm_small \
#       common.user_dir=$PWD/qg_plugin task.data=$PWD/bin checkpoint.save_dir=$PWD/checkpoints

common:
  user_dir: ???
  fp16: false  # true on a GPU

task:
  _name: question_generation
  data: ???
  eval_bleu: false  # to keep the best by it, also set the two lines under `checkpoint`

model:
  _name: acnn_lstm_small
  embed_dim: 256
  hidden_size: 256
  lstm_layers: 1
  dropout: 0.2
  tanh_attention: false    # true as in the paper
  pointer_head: true       # false for the paper's softmax over distinct words
  paragraph_tokens: 0      # 100 for ACNN-para
  output_vocab_size: 3072
  word_vectors: null       # a file in GloVe's text format

criterion:
  _name: copy_cross_entropy
  label_smoothing: 0.1

dataset:
  batch_size: 128
  num_workers: 0  # a loader process would compete for the cores

optimization:
  lr: [0.003]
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
