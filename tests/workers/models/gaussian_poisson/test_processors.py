import hashlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from seqplan_workers.numerics.draws import gammas, poissons
from seqplan_workers.numerics.elementary import exps
from tests.workers.models.gaussian_poisson.drawing import SMALL, draw


def digest():
    settings = SMALL | {"genes": 1500, "samples": 41}
    depths = ("latent", "1K-5K", "sage", "100K", "25M", "10G")
    arrays = [draw(reads=reads, **settings).training.values() for reads in depths]
    samples, genes = np.arange(40), np.arange(1500)
    means = gammas(1, samples, genes, exps(genes / 200 - 3)) * exps(samples[:, None] / 2 - 6)
    arrays += [means, poissons(2, samples, genes, means)]
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def test_counts_are_the_same_bits_on_a_processor_without_vectors_or_fma():
    program = "from tests.workers.models.gaussian_poisson.test_processors import *; print(digest())"
    generic = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | {"NUMBA_CPU_NAME": "generic"},
        cwd=Path(__file__).parents[4],
        capture_output=True,
        text=True,
        check=True,
    )
    assert generic.stdout.strip() == digest()
