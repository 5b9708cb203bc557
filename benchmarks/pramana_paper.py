"""The negative-binomial study beside an independent run of it in R."""

import argparse

from benchmarks.tables import print_table
from support.pramana_in_r import BLOCKS, compare, run_block


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="3 replicates a scenario, not 16")
    replicates = 3 if parser.parse_args().quick else 16
    for block in BLOCKS:
        title = f"Pramana 2022 against R: {block}, {replicates} replicates a scenario"
        print_table(title, compare(block, run_block(block, replicates)))


if __name__ == "__main__":
    main()
