from seqplan.cli import main

main()
