from lmdbench._cli.main import main

main()
