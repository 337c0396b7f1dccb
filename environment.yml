name: evalkit
channels:
  - conda-forge
dependencies:
  - python=3.12
  - babel
  - cloudpickle
  - filelock
  - ipywidgets
  - jinja2
  - jupyterlab
  - jupytext
  - matplotlib-base
  - numpy
  - openpyxl
  - pandas
  - psutil
  - rich
  - scikit-learn
  - scipy
  - threadpoolctl
  - typer
  - pip
  - pip:
      - -e .
