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
        "chardet>=7.8",
        "click",  # spaCy imports it without declaring it.
        "cmarkgfm>=2025.10",
        "ctranslate2>=4.9.1,<5",  # Under transformers 5, earlier ones convert Flan-T5 wrongly.
        "docutils>=0.23",
        "fastapi>=0.118",  # From there on, a dependency lasts until a streamed reply ends.
        "filelock>=3.20",
        "genanki>=0.13",
        "gguf>=0.19",
        "jinja2",
        "lxml>=5",
        "numpy",
        "onnxruntime>=1.23",
        "openai>=3",
        "py3langid>=0.4",
        "pylatexenc>=2.11,<3",
        "pypdfium2>=5",
        "rouge-score>=0.1.2",
        "sacrebleu>=2.4",
        "safetensors>=0.4",
        "scipy",
        "selectolax>=1",
        "spacy>=3.8,<3.9",
        "striprtf>=0.0.35,<0.1",
        "torch>=2.6",  # Before 2.6, weights_only=True could still run code.
        "tqdm",
        "transformers>=4.56",
        "uvicorn",
        "webvtt-py>=1",
        "xllamacpp>=2026.10",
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
