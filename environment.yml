# The full environment, with torch-scatter and spaCy's models:
#   conda env create -f environment.yml && conda activate tcda && pip install --no-deps -e .
name: tcda
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch>=2.8
  - pytorch_geometric>=2.7
  - pytorch_scatter
  - transformers>=5
  - accelerate
  - peft
  - safetensors
  - huggingface_hub
  - jsonargparse
  - docstring_parser
  - pyyaml
  - regex
  - lazy-loader
  - platformdirs
  - pyarrow
  - python-calamine
  - python-dateutil
  - xopen
  - pooch
  - rich
  - jinja2
  - starlette
  - uvicorn
  - filelock
  - networkx
  - numpy
  - pandas>=2.2
  - xlsxwriter
  - matplotlib-base
  - spacy>=3.8
  - spacy-model-en_core_web_sm
  - spacy-model-zh_core_web_sm
  - tensorboard
  - pytest
  - hypothesis
  - openpyxl
  - playwright-python
  - pip
  - pip:
      - py3langid
