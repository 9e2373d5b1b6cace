# fairseq cannot be imported on Python 3.11 or later.
name: qg-plugin
channels:
  - conda-forge
dependencies:
  - python=3.10
  - fairseq=0.12.3
  - pytorch=2.10
  - spacy=3.8
  - spacy-model-en_core_web_sm=3.8
  - click
  - h5py
  - matplotlib-base
  - scipy
  - sentencepiece
  - pip
  - pip:
      - charset-normalizer>=3.4
      - onnxruntime>=1.20
      - peft>=0.17
      - python-calamine>=0.3
      - rouge-score>=0.1.2
      - safetensors>=0.4
      - transformers==5.*
      - build==1.*
      - ctranslate2==4.*
      - hypothesis==6.*
      - mypy==2.5.*
      - openpyxl==3.*
      - pytest==9.*
      - ruff==0.17.*
