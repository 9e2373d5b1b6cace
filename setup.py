import re
from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent
PACKAGE_SOURCE = (ROOT / "qg_plugin/__init__.py").read_text(encoding="utf-8")

setup(
    name="qg-plugin",
    version=re.findall(r'__version__ = "(.+)"', PACKAGE_SOURCE)[0],
    description="Question generation: a fairseq plugin, a command and a Python library",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.10",
    packages=find_packages(include=["qg_plugin", "qg_plugin.*"]),
    package_data={"qg_plugin": ["py.typed", "models/*/*", "outputs/*.html", "server/page/*"]},
    install_requires=[
        "charset-normalizer>=3.4",
        "click",  # spaCy imports it without declaring it.
        "ctranslate2>=4.6,<5",
        "fastapi>=0.118",  # From there on, a dependency lasts until a streamed reply ends.
        "filelock>=3.20",
        "genanki>=0.13",
        "jinja2",
        "lxml>=5",
        "mammoth>=1.11",  # Before 1.11, a document could have it read other files.
        "markdown-it-py>=3",
        "numpy",
        "onnxruntime>=1.20",
        "py3langid>=0.4",
        "pypdfium2>=5",
        "python-pptx>=1",
        "rouge-score>=0.1.2",
        "sacrebleu>=2.4",
        "safetensors>=0.4",
        "scipy",
        "spacy>=3.8,<3.9",
        "torch>=2.6",  # Before 2.6, weights_only=True could still run code.
        "tqdm",
        "transformers>=4.56",
        "uvicorn",
    ],
    extras_require={
        "contextual": ["h5py"],
        "finetune": ["peft>=0.17"],
        "parquet": ["pyarrow>=17"],
        "ray": ["ray[data]>=2.60"],
        "subwords": ["sentencepiece"],
        "workbooks": ["python-calamine>=0.3"],
    },
    entry_points={"console_scripts": ["qg = qg_plugin.cli.main:main"]},
)
