name: evalkit
channels:
  - conda-forge
dependencies:
  - python=3.12
  - babel
  - cloudpickle
  - filelock
  - jinja2
  - jupyterlab
  - jupytext
  - latex2mathml
  - markdown-it-py
  - matplotlib-base
  - mdit-py-plugins
  - numpy
  - openpyxl
  - pandas
  - pillow
  - psutil
  - rich
  - scikit-learn
  - scipy
  - threadpoolctl
  - typer
  - pip
  - pip:
      - -e .
